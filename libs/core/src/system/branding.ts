import { Injectable } from '@nestjs/common';
import { AdminSettings, systemScope } from '@thornbill/entities';
import { z } from 'zod';

const MAX_LOGO_LENGTH = 200_000;

/** The admin setting `branding`. */
export const brandingSchema = z.object({
  name: z.string().trim().min(1).max(40),
  logo: z
    .string()
    .max(MAX_LOGO_LENGTH, 'The logo may have at most 150 kB')
    .regex(
      /^data:image\/(png|jpeg|webp|svg\+xml);base64,[\w+/=]+$/,
      'Expected a PNG, JPEG, WebP or SVG image as a base64 data URL',
    )
    .nullish(),
});

export type Brand = z.output<typeof brandingSchema>;

/** The name and logo under which users know this installation. */
@Injectable()
export class Branding {
  constructor(private readonly settings: AdminSettings) {}

  async read(): Promise<Brand> {
    const stored = await this.settings.reveal(systemScope('branding'), 'branding');
    return stored === null ? { name: 'Thornbill', logo: null } : brandingSchema.parse(stored);
  }
}
