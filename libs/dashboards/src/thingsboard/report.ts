/** Tells the owner of something that is not carried over. */
export type Report = (what: string) => void;
