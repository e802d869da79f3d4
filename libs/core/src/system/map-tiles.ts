import { Injectable } from '@nestjs/common';
import { AdminSettings, systemScope } from '@thornbill/entities';
import { z } from 'zod';

/** A host that a content security policy can name. Only `{s}` may vary it. */
const TEMPLATE = /^https?:\/\/(\{s\}|[a-z\d-])+(\.(\{s\}|[a-z\d-])+)*(:\d{1,5})?\/[^\s#\\]*$/i;

const tilesSchema = z.object({
  url: z
    .string()
    .trim()
    .max(2000)
    .refine((url) => TEMPLATE.test(url) && URL.canParse(url.replaceAll('{s}', 'a')), {
      error: 'Expected an address such as https://tiles.example.com/{z}/{x}/{y}.png',
      abort: true,
    })
    .refine(
      (url) => ['{z}', '{x}', '{y}'].every((name) => url.includes(name)),
      'The address needs {z}, {x} and {y}',
    )
    .refine(
      (url) => !/[{}]/.test(url.replace(/\{[sxyz]\}/g, '')),
      'Only {z}, {x}, {y} and {s} are filled in. Write out the rest, such as a key',
    ),
  attribution: z.string().trim().max(300).default('').describe('Plain text.'),
  maxZoom: z.int().min(1).max(24).default(19),
});

/** The admin setting `maps`. */
export const mapsSchema = z.object({ tiles: tilesSchema.nullable().default(null) });

export type Maps = z.output<typeof mapsSchema>;

/** Where browsers get the tiles of maps. The server never asks there. */
@Injectable()
export class MapTiles {
  constructor(private readonly settings: AdminSettings) {}

  async read(): Promise<Maps> {
    return mapsSchema.parse((await this.settings.reveal(systemScope('map tiles'), 'maps')) ?? {});
  }
}
