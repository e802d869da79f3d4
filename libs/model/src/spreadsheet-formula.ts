/** What a spreadsheet would run. Unlike Papa Parse's own test, it sees past leading spaces and spares negative numbers. */
export const FORMULA = /^(?!-[\d.]+(?:[eE]-?\d+)?$)(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;
