/** Headers that have a browser save a user's file, whatever it is called and whatever it holds. */
export function attachmentHeaders({
  fileName,
  contentType,
}: {
  fileName: string;
  contentType: string;
}): Record<string, string> {
  const name = encodeURIComponent(fileName).replace(/['()*]/g, '_');
  return {
    'content-type': /^[\w.+-]+\/[\w.+-]+$/.test(contentType)
      ? contentType
      : 'application/octet-stream',
    'content-disposition': `attachment;filename=${name}`,
    'x-filename': name,
    'x-content-type-options': 'nosniff',
  };
}
