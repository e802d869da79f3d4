const ZOOMS = [1, 0.9, 0.8, 0.7, 0.6];

/** A card that was made for a larger tile would hide its value. One that is much too long scrolls. */
export function shrinkToFit(host: HTMLElement): void {
  const fitsAt = (zoom: number): boolean => {
    host.style.zoom = String(zoom);
    return host.scrollHeight <= host.clientHeight + 1;
  };
  if (!ZOOMS.some(fitsAt)) host.style.zoom = '';
}
