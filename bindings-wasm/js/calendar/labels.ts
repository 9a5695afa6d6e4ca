/** The built-in labels. */

/** A translation must have these. */
const BASIC = {
  signed: "Checked in",
  madeUp: "Made up",
  missed: "Missed",
  canMakeUp: "Can make up",
  rest: "Rest day",
  frozen: "Frozen",
  today: "Today",
  future: "Upcoming",
  unknown: "Not loaded",
  reward: "Reward",
  streak: "day streak",
  total: "Days checked in: {n}",
  nextReward: "{n} more to the {length}-day reward",
  checkIn: "Check in",
  done: "Checked in today",
  pending: "Checking in…",
  failed: "Check-in failed. Try again.",
  earned: "You earned the {length}-day reward!",
  loadFailed: "Could not load these days.",
  retry: "Retry",
  month: "Month",
  year: "Year",
  previous: "Previous",
  next: "Next",
};

export const ENGLISH = {
  ...BASIC,
  day: "Day {n}",
  weekStreak: "week streak",
  monthStreak: "month streak",
  weekGoal: "{n} of {length} days this week",
  monthGoal: "{n} of {length} days this month",
  makeupsLeft: "Make-ups left this month: {n}",
  freezes: "Freezes: {n}",
  earnedTotal: "You earned the reward for {length} days in a month!",
  earnedPoints: "Points earned: {n}",
  outside: "Outside the campaign",
  alreadySigned: "This day is already checked in.",
  notYet: "This day has not come yet.",
  tooOld: "This day can no longer be made up.",
  excused: "This day needs no make-up.",
  quota: "No make-ups are left for that month.",
  noCards: "This make-up needs a card, and you have none.",
  signedOut: "Log in to check in.",
  points: "Points: {n}",
  cards: "Make-up cards: {n}",
  makeupsLeftIn: "Make-ups left in that month: {n}",
  lifetime: "All-time days: {n}",
  longest: "Longest streak: {n}",
  chest: { one: "{n} day", other: "{n} days" },
  locked: "Locked",
  claim: "Claim",
  reached: "Reached",
  claimed: "Claimed",
  useCard: "Use a make-up card? You have {n}.",
  confirm: "Use a card",
  cancel: "Cancel",
  notStarted: "The campaign has not started",
  ended: "The campaign has ended",
};

export type Label = keyof typeof ENGLISH;

/** A text for each of the language's plural categories. `other` serves for any that is left out. */
export type PluralForms = Partial<Record<Intl.LDMLPluralRule, string>> & { other: string };

/**
 * Whichever it is, it is shown as text, in which `{n}` and `{length}` stand for numbers.
 *
 * `n` chooses the plural form, or `length` where there is no `n`. In a function's result, write
 * `{n}` to get the locale's digits, and "12+" while some days are not loaded. A label with a
 * placeholder that its English text lacks is refused by name. `streak`, `weekStreak` and
 * `monthStreak` take none: they follow a number, which still chooses their form.
 */
export type Phrase = string | PluralForms | ((numbers: { n: number; length: number }) => string);

/** The calendar's words, by the name of each label. */
export type Labels<T = string> = Record<keyof typeof BASIC, T> & Partial<Record<Label, T>>;

/** The setting `labels`: any of them, in any form. */
export type OwnLabels = Partial<Labels<Phrase>>;

/** A language that the package ships. */
export type Translation = Record<Label, string | PluralForms>;

/** Each label in Simplified Chinese, and then in Traditional where that differs. */
export const CHINESE: Record<Label, [string, string?]> = {
  signed: ["已签到", "已簽到"],
  madeUp: ["已补签", "已補簽"],
  missed: ["未签到", "未簽到"],
  canMakeUp: ["可补签", "可補簽"],
  rest: ["休息日"],
  frozen: ["已冻结", "已凍結"],
  today: ["今天"],
  future: ["未开始", "未開始"],
  unknown: ["未加载", "未載入"],
  reward: ["奖励", "獎勵"],
  streak: ["天连续签到", "天連續簽到"],
  total: ["已签到 {n} 天", "已簽到 {n} 天"],
  nextReward: ["再签 {n} 天可得 {length} 天奖励", "再簽 {n} 天可得 {length} 天獎勵"],
  checkIn: ["签到", "簽到"],
  done: ["今日已签到", "今日已簽到"],
  pending: ["签到中…", "簽到中…"],
  failed: ["签到失败，请重试。", "簽到失敗，請重試。"],
  earned: ["已获得连签 {length} 天奖励！", "已獲得連簽 {length} 天獎勵！"],
  loadFailed: ["加载失败。", "載入失敗。"],
  retry: ["重试", "重試"],
  month: ["月"],
  year: ["年"],
  previous: ["上一页", "上一頁"],
  next: ["下一页", "下一頁"],
  day: ["第{n}天"],
  weekStreak: ["周连续签到", "週連續簽到"],
  monthStreak: ["个月连续签到", "個月連續簽到"],
  weekGoal: ["本周 {n}/{length} 天", "本週 {n}/{length} 天"],
  monthGoal: ["本月 {n}/{length} 天"],
  makeupsLeft: ["本月可补签 {n} 次", "本月可補簽 {n} 次"],
  freezes: ["可冻结 {n} 天", "可凍結 {n} 天"],
  earnedTotal: ["已获得月签 {length} 天奖励！", "已獲得月簽 {length} 天獎勵！"],
  earnedPoints: ["已获得 {n} 积分！", "已獲得 {n} 積分！"],
  outside: ["不在活动期内", "不在活動期內"],
  alreadySigned: ["该日已签到。", "該日已簽到。"],
  notYet: ["该日未开始。", "該日未開始。"],
  tooOld: ["该日已不可补签。", "該日已不可補簽。"],
  excused: ["该日不用补签。", "該日不用補簽。"],
  quota: ["该月补签次数已用完。", "該月補簽次數已用完。"],
  noCards: ["补签卡不足。", "補簽卡不足。"],
  signedOut: ["请先登录。", "請先登入。"],
  points: ["{n} 积分", "{n} 積分"],
  cards: ["补签卡 {n} 张", "補簽卡 {n} 張"],
  makeupsLeftIn: ["该月可补签 {n} 次", "該月可補簽 {n} 次"],
  lifetime: ["累计签到 {n} 天", "累計簽到 {n} 天"],
  longest: ["最长连签 {n} 天", "最長連簽 {n} 天"],
  chest: ["{n} 天"],
  locked: ["未达成", "未達成"],
  claim: ["领取", "領取"],
  reached: ["已达成", "已達成"],
  claimed: ["已领取", "已領取"],
  useCard: ["使用补签卡？现有 {n} 张。", "使用補簽卡？現有 {n} 張。"],
  confirm: ["使用"],
  cancel: ["取消"],
  notStarted: ["活动未开始", "活動未開始"],
  ended: ["活动已结束", "活動已結束"],
};
