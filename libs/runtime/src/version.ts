/** The same as in package.json and the chart, which a test checks. */
export const VERSION = '0.2.0';
