import { dateOf } from "daybits";
import { Calendar } from "daybits/react";
import { checkIns } from "./check-ins.js";
import { TwoUsers } from "./two-users.js";

export const dynamic = "force-dynamic";

export default async function Page() {
  const { today, signIns, rules } = await checkIns.status(7, dateOf(Date.now(), "UTC"));
  const days = { today, signIns: `${signIns}`, milestones: rules.milestones };
  return (
    <>
      <Calendar id="served" src="/api/check-ins" view="strip" {...days} />
      <TwoUsers {...days} />
    </>
  );
}
