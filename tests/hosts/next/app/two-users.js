"use client";

import { Calendar } from "daybits/react";
import { useState } from "react";

export function TwoUsers(days) {
  const [user, setUser] = useState("ada");
  const [reward, setReward] = useState();
  const onCheckIn = ({ detail }) => detail.respondWith(Promise.resolve());
  const onReward = ({ detail }) => setReward(detail.kind);
  return (
    <>
      <Calendar id="own" user={user} onCheckIn={onCheckIn} onReward={onReward} {...days} />
      <output>{reward}</output>
      <button type="button" onClick={() => setUser("bob")}>
        Switch
      </button>
    </>
  );
}
