// Check-ins in Next.js, whose route handlers take a Request and give a Response.

import { checkInHandler } from "daybits";
import { checkIns, signedInUser } from "../../check-ins.js";

const handle = checkInHandler(checkIns, { user: signedInUser });

export { handle as GET, handle as POST };
