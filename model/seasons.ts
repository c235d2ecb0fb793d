export type Weekday = "Monday" | "Tuesday" | "Wednesday" | "Thursday" | "Friday" | "Saturday" | "Sunday";

interface SeasonCapacity {
  readonly name: string;
  /** The least capacity during the season. */
  readonly capacity: number;
  /**
   * The auto-inflate ceiling during the season.
   * @default the namespace's own, or `capacity` where that is higher
   */
  readonly maximum?: number;
}

/** Yearly (`"12-15"`), once (`"2027-03-14T09:00"`) or weekly (`"Monday 07:00"`). */
export interface DatedSeason extends SeasonCapacity {
  readonly from: string;
  readonly to: string;
}

/** Counted from the nth weekday of a month; `nth: -1` is the last one. */
export interface FloatingSeason extends SeasonCapacity {
  readonly from: {
    readonly month: number;
    readonly weekday: Weekday;
    readonly nth: number;
    readonly offsetDays?: number;
  };
  readonly days: number;
}

export type Season = DatedSeason | FloatingSeason;

export interface Calendar {
  readonly timeZone: string;
  readonly seasons: readonly Season[];
}
