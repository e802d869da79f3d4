/** ThingsBoard's older exports also put the image's name into the prefix. */
const PREFIX = /^tb-image(:[^;]*)?;/;
const LINK = /^(\/api\/images\/(?:tenant|system|public)\/)([^/]+)(\/preview)?$/;

export type ImageSource = { dataUrl: string } | { paths: string[] };

/** Where the image is, if it is ours. A key may or may not be percent-encoded, so there may be two paths to try. */
export function sourceOf(link: string): ImageSource | undefined {
  const bare = link.replace(PREFIX, '');
  if (/^data:image\//i.test(bare)) return { dataUrl: bare };
  const [, folder, key, suffix = ''] = LINK.exec(bare) ?? [];
  if (folder === undefined || key === undefined) return undefined;
  const keys = [...new Set([decoded(key), key])].filter((each) => !/^\.\.?$/.test(each));
  return { paths: keys.map((each) => folder + encodeURIComponent(each) + suffix) };
}

function decoded(key: string): string {
  try {
    return decodeURIComponent(key);
  } catch {
    return key;
  }
}

export function previewOf(link: string): string {
  return /^(tb-image;)?\/api\/images\/(tenant|system)\/[^/]+$/.test(link)
    ? `${link}/preview`
    : link;
}
