import { api } from '../api/client.js';
import type { Resource } from '../api/entities.js';
import { formWith } from '../resources/resources.js';

export const IMAGE_FILES = '.png,.jpg,.jpeg,.webp,.gif,.svg';

export function uploadImage(file: File): Promise<Resource> {
  return api.post('/api/image', {}, formWith(file));
}

/** As dashboards and profiles refer to it. */
export function linkTo(image: Resource): string {
  return `tb-image;${image.link ?? ''}`;
}
