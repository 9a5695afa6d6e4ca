/*! Includes @protobufjs/utf8, BSD 3-Clause License, Copyright (c) 2016, Daniel Wirtz */

/** The glue's two codecs, in the builds for hosts such as jsdom, which have none. */

import utf8 from "@protobufjs/utf8";

export class TextDecoder {
  decode(bytes = new Uint8Array()): string {
    return utf8.read(bytes, 0, bytes.length);
  }
}

export class TextEncoder {
  encode(text: string): Uint8Array {
    const bytes = new Uint8Array(utf8.length(text));
    utf8.write(text, bytes, 0);
    return bytes;
  }
}
