/** Which devices have too many dead letters to be acknowledged. The library `rules` implements it. */
export abstract class DeadLetterLimits {
  /** SQL for a query on `device`: the array of the kinds of letter of which it has too many. */
  abstract readonly fullKindsSql: string;
}
