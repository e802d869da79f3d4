// The first that matches counts, since each also names those that it descends from.
const BROWSERS = {
  Edge: /Edg\w*\//,
  Opera: /OPR\//,
  'Samsung Internet': /SamsungBrowser\//,
  Firefox: /Firefox\/|FxiOS\//,
  Chrome: /Chrome\/|CriOS\//,
  Safari: /Safari\//,
};
const SYSTEMS = {
  Android: /Android/,
  iPhone: /iPhone/,
  iPad: /iPad/,
  ChromeOS: /CrOS/,
  Windows: /Windows/,
  macOS: /Macintosh/,
  Linux: /Linux/,
};

/** As "Firefox on Windows". A program is called what it calls itself, such as "curl/8.5.0". */
export function browserNameOf(userAgent: string | null): string {
  if (!userAgent) return 'Unknown program';
  const [browser, system] = [BROWSERS, SYSTEMS].map(
    (names) => Object.entries(names).find(([, pattern]) => pattern.test(userAgent))?.[0],
  );
  if (browser === undefined) return userAgent;
  return system ? `${browser} on ${system}` : browser;
}
