const SUBDOMAINS = ['a', 'b', 'c'];

/** For a policy's `img-src`: our own, and the folder that holds all of the template's tiles. */
export function imageSources(template: string | undefined): string[] {
  const folders = SUBDOMAINS.flatMap((subdomain) => {
    if (template === undefined) return [];
    const [fixed = ''] = template.replaceAll('{s}', subdomain).split('{');
    const { origin, pathname } = new URL('.', `${fixed}0`);
    // These two would end the directive or the policy.
    return origin + pathname.replace(/[;,]/g, encodeURIComponent);
  });
  return ["'self'", 'data:', 'blob:', ...new Set(folders)];
}
