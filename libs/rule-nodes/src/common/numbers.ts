import { type Json, numberIn, toValue } from '@thornbill/model';

/** Halves go away from zero, judged by the decimal digits: 1.005 gives 1.01. */
export function rounded(number: number, places: number): number {
  const [digits = '', exponent = ''] = Math.abs(number).toExponential().split('e');
  const scaled = Math.round(Number(`${digits}e${Number(exponent) + places}`));
  return Number.isSafeInteger(scaled) ? Math.sign(number) * Number(`${scaled}e${-places}`) : number;
}

export function numberOf(json: Json | undefined): number | undefined {
  const number = json === undefined || json === null ? undefined : numberIn(toValue(json));
  return number === undefined ? undefined : Number(number);
}
