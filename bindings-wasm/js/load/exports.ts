/** The glue without its default export, the async loader, which only the slim entries need. */

export * from "#glue";
