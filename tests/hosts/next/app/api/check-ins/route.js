import { checkInHandler } from "daybits";
import { checkIns } from "../../check-ins.js";

const handle = checkInHandler(checkIns, { timeZone: "UTC", user: () => 7 });

export { handle as GET, handle as POST };
