openapi: 3.1.0
info:
  title: The check-in routes of daybits
  version: "1"
  description: >-
    Your app chooses the path, and says who is signed in. Another method than GET and POST gets 405,
    with the header `Allow`. A later release may add fields, so a client should pass over any that
    it does not know.
paths:
  /api/check-ins:
    get:
      operationId: status
      summary: Where the user stands. It also pays the rewards that are due.
      parameters:
        - name: start
          in: query
          description: The first day to show, or else the first of the month of `end`. From `start` to `end` there are 1 to 400 days.
          schema: { $ref: "#/components/schemas/Date" }
        - name: end
          in: query
          description: The last day to show, or else today.
          schema: { $ref: "#/components/schemas/Date" }
      responses:
        "200":
          description: The status.
          headers: &headers
            Cache-Control: { required: true, schema: { type: string, enum: [no-store] } }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/StatusReply" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "503": { $ref: "#/components/responses/Unavailable" }
    post:
      operationId: checkIn
      summary: Checks in, makes up a day, or claims a reward. It is safe to repeat.
      requestBody:
        required: true
        description: At most 1,024 bytes. Send `{}` for today, or else a date or a claim, and not both.
        content:
          application/json:
            schema:
              type: object
              properties:
                date: { $ref: "#/components/schemas/DateOrNull", description: The day to make up. }
                claim: { type: [string, "null"], description: The id of a reward in `unpaid`. }
                user: { type: [string, "null"], description: "The token of the status that the page shows. If it is not the present user's, nothing is done." }
              not:
                required: [date, claim]
                properties: { date: { type: string }, claim: { type: string } }
            examples:
              today: { value: {} }
              makeUp: { value: { date: "2026-05-12" } }
              claim: { value: { claim: "month_total:14:2026-05" } }
      responses:
        "200":
          description: This request signed the day, or paid the claimed reward.
          headers: *headers
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Decision"
                properties: { accepted: { const: true }, reason: { type: "null" } }
        "409":
          description: The rules refuse it or it was meant for another user, and `reason` says why.
          headers: *headers
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Decision"
                properties: { accepted: { const: false }, reason: { type: string } }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJson" }
        "503": { $ref: "#/components/responses/Unavailable" }
components:
  responses:
    BadRequest:
      description: A bad date, range, body or time zone.
      headers: *headers
      content: &problem
        application/json:
          schema: { $ref: "#/components/schemas/Problem" }
    Unauthorized: { description: Nobody is signed in., headers: *headers, content: *problem }
    TooLarge: { description: The body is too long., headers: *headers, content: *problem }
    NotJson: { description: The content type is not JSON., headers: *headers, content: *problem }
    Unavailable:
      description: The store failed, or the claimed reward could not be paid. Send the request again.
      headers: *headers
      content: *problem
  schemas:
    Problem:
      type: object
      additionalProperties: false
      required: [error]
      properties:
        error: { type: string, description: "The cause, for a developer. It may quote the request." }
    Date: { type: string, format: date }
    DateOrNull: { type: [string, "null"], format: date }
    Count: { type: integer, minimum: 0 }
    CountOrNull: { type: [integer, "null"], minimum: 0 }
    Positive: { type: integer, minimum: 1 }
    Days:
      type: string
      pattern: "^v1;"
      description: A set of days, in the JSON form of `SignIns` that compatibility.md describes.
      examples: ["v1;2026-05-01/2026-06-30;2026-05-11;80"]
    Weekday: { enum: [monday, tuesday, wednesday, thursday, friday, saturday, sunday] }
    Kind: { enum: [every, milestone, month_total, points] }
    Rewards:
      type: array
      items:
        type: object
        additionalProperties: false
        required: [kind, at, id, points]
        properties:
          kind: { $ref: "#/components/schemas/Kind" }
          at: { $ref: "#/components/schemas/Count", description: "The length of the run, or the month's total." }
          id: { type: string, description: It is never used twice for one user. }
          points: { $ref: "#/components/schemas/Count" }
    Paid: { $ref: "#/components/schemas/Rewards", description: The rewards that were paid during this request. }
    User:
      type: string
      pattern: "^[0-9a-f]{24}$"
      description: A token that says whose the reply is, without their id.
    Streak:
      type: object
      additionalProperties: false
      required: [length, span, start, end, signedToday, truncated, needs, freezes]
      properties:
        length: { $ref: "#/components/schemas/Count", description: Its signed days. }
        span: { $ref: "#/components/schemas/Count", description: "Its days from start to end, signed or not." }
        start: { $ref: "#/components/schemas/DateOrNull" }
        end: { $ref: "#/components/schemas/DateOrNull" }
        signedToday: { type: boolean }
        truncated: { type: boolean, description: Whether it may reach further back than the days that were read. }
        needs: { $ref: "#/components/schemas/DateOrNull", description: The day that would settle that. }
        freezes: { $ref: "#/components/schemas/Count", description: The freezes that are held. }
    NextReward:
      type: [object, "null"]
      description: The reward that the streak is heading for.
      additionalProperties: false
      required: [length, previous, remaining, date]
      properties:
        length: { $ref: "#/components/schemas/Positive", description: The length that earns it. }
        previous: { $ref: "#/components/schemas/Count", description: "The length that earned the one before, or 0." }
        remaining: { $ref: "#/components/schemas/Count", description: The check-ins that it still takes. }
        date: { $ref: "#/components/schemas/DateOrNull", description: The earliest day on which it can come. }
    Targets:
      description: Numbers of days, or each of them with its points.
      oneOf:
        - { type: array, items: { $ref: "#/components/schemas/Positive" } }
        - type: object
          propertyNames: { pattern: "^[1-9][0-9]*$" }
          additionalProperties: { $ref: "#/components/schemas/Count" }
    Rules:
      type: object
      description: The product's rules. Those that are off, or have their default, are left out.
      additionalProperties: false
      properties:
        grace: { const: true }
        restDays: { type: array, items: { $ref: "#/components/schemas/Weekday" } }
        frozen: { type: array, items: { $ref: "#/components/schemas/Date" } }
        forgive: { $ref: "#/components/schemas/Positive" }
        freezeEvery: { $ref: "#/components/schemas/Positive" }
        maxFreezes: { $ref: "#/components/schemas/Count" }
        reset: { enum: [week, month] }
        starts: { $ref: "#/components/schemas/Date" }
        ends: { $ref: "#/components/schemas/Date" }
        weekStart: { $ref: "#/components/schemas/Weekday" }
        makeupDays: { $ref: "#/components/schemas/Positive" }
        makeupsPerMonth: { $ref: "#/components/schemas/Count" }
        makeupCards: { const: true }
        rewardEvery: { $ref: "#/components/schemas/Positive" }
        milestonesOnce: { const: true }
        pointsEnd: { const: hold }
        milestones: { $ref: "#/components/schemas/Targets" }
        monthTotals: { $ref: "#/components/schemas/Targets" }
        points: { type: array, items: { $ref: "#/components/schemas/Count" } }
    StatusFields:
      type: object
      required:
        [today, streak, nextReward, makeupsLeft, unpaid, signIns, madeUp, rules, cards, freezes,
         excused, aliveUntil, nextPoints, total, longest, endsAt, claim, coming, makeUps, months]
      properties:
        today: { $ref: "#/components/schemas/Date", description: The date in the user's zone. }
        streak: { $ref: "#/components/schemas/Streak" }
        nextReward: { $ref: "#/components/schemas/NextReward" }
        makeupsLeft: { $ref: "#/components/schemas/CountOrNull", description: "What is left of this month's quota, if there is one." }
        unpaid: { $ref: "#/components/schemas/Rewards", description: The rewards that still wait to be paid or claimed. }
        signIns: { $ref: "#/components/schemas/Days" }
        madeUp: { $ref: "#/components/schemas/Days" }
        rules: { $ref: "#/components/schemas/Rules" }
        cards: { $ref: "#/components/schemas/Count", description: The make-up cards that are held. }
        freezes: { $ref: "#/components/schemas/Count", description: The freezes that are held. }
        excused: { $ref: "#/components/schemas/Days", description: "Days that were excused, frozen or skipped by travel." }
        aliveUntil: { $ref: "#/components/schemas/DateOrNull", description: The last day on which a check-in continues the streak. }
        nextPoints: { $ref: "#/components/schemas/Count", description: What the next check-in would pay. }
        total: { $ref: "#/components/schemas/CountOrNull", description: "All signed days, with the option `lifetime`." }
        longest: { $ref: "#/components/schemas/CountOrNull", description: "The longest run, with the option `lifetime`." }
        endsAt: { type: string, format: date-time, description: The instant at which today ends. }
        claim:
          type: array
          description: The kinds of reward that wait for a claim.
          items: { $ref: "#/components/schemas/Kind" }
        coming:
          type: array
          description: The next 7 to 35 check-ins, if the user comes every day. They stop at a reset or the campaign's end.
          items: { $ref: "#/components/schemas/Offer" }
        makeUps:
          type: array
          description: The days shown that can be made up, each taken alone; the latest 62.
          items: { $ref: "#/components/schemas/Offer" }
        months:
          type: array
          description: The months shown that have begun, and whose days were all read.
          items: { $ref: "#/components/schemas/Month" }
    Offer:
      type: object
      description: What signing one day would do.
      additionalProperties: false
      required: [date, length, earned, costsCard]
      properties:
        date: { $ref: "#/components/schemas/Date" }
        length: { $ref: "#/components/schemas/Count", description: The streak's length afterwards. }
        earned: { $ref: "#/components/schemas/Rewards", description: "What would really be granted, after any debt." }
        costsCard: { type: boolean }
    Month:
      type: object
      additionalProperties: false
      required: [month, signed, makeupsLeft, chests]
      properties:
        month: { type: string, pattern: "^\\d{4}-\\d{2}$" }
        signed: { $ref: "#/components/schemas/Count", description: Its signed days within the campaign. }
        makeupsLeft: { $ref: "#/components/schemas/CountOrNull", description: "What is left of its quota, if there is one." }
        chests: { type: array, items: { $ref: "#/components/schemas/Chest" } }
    Chest:
      type: object
      description: One of the month totals.
      additionalProperties: false
      required: [days, points, state, id]
      properties:
        days: { $ref: "#/components/schemas/Count" }
        points: { $ref: "#/components/schemas/Count" }
        state:
          enum: [locked, claimable, reached, claimed]
          description: A chest that is `reached` cannot be claimed now, and may not have been paid yet.
        id: { type: [string, "null"], description: "The reward's id, while it is in `unpaid`." }
    Status:
      $ref: "#/components/schemas/StatusFields"
      unevaluatedProperties: false
    StatusReply:
      $ref: "#/components/schemas/StatusFields"
      unevaluatedProperties: false
      required: [paid, user]
      properties:
        paid: { $ref: "#/components/schemas/Paid" }
        user: { $ref: "#/components/schemas/User" }
    Decision:
      oneOf:
        - $ref: "#/components/schemas/Outcome"
        - $ref: "#/components/schemas/Claim"
        - $ref: "#/components/schemas/OtherUser"
    OtherUser:
      type: object
      description: The request named another user than the one who is signed in, whose status this is.
      additionalProperties: false
      required: [accepted, reason, unpaid, status, paid, user]
      properties:
        accepted: { const: false }
        reason: { const: other_user }
        unpaid: { $ref: "#/components/schemas/Rewards" }
        status: { $ref: "#/components/schemas/Status" }
        paid: { $ref: "#/components/schemas/Paid" }
        user: { $ref: "#/components/schemas/User" }
    Outcome:
      type: object
      additionalProperties: false
      required: [date, accepted, reason, outside, streak, earned, unpaid, status, paid, user]
      properties:
        date: { $ref: "#/components/schemas/Date", description: The day that was to be signed. }
        accepted: { type: boolean }
        reason: { enum: [null, already_signed, future, too_old, excused, quota, no_cards] }
        outside: { type: boolean, description: Whether the day is outside the campaign. }
        streak: { $ref: "#/components/schemas/Streak" }
        earned: { $ref: "#/components/schemas/Rewards", description: "The rewards of this check-in, paid or not." }
        unpaid: { $ref: "#/components/schemas/Rewards" }
        status: { $ref: "#/components/schemas/Status" }
        paid: { $ref: "#/components/schemas/Paid" }
        user: { $ref: "#/components/schemas/User" }
    Claim:
      type: object
      additionalProperties: false
      required: [claim, accepted, reason, unpaid, status, paid, user]
      properties:
        claim: { type: string, description: The id that was sent. }
        accepted: { type: boolean }
        reason: { enum: [null, nothing_to_claim] }
        unpaid: { $ref: "#/components/schemas/Rewards" }
        status: { $ref: "#/components/schemas/Status" }
        paid: { $ref: "#/components/schemas/Paid" }
        user: { $ref: "#/components/schemas/User" }
