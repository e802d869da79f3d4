import { Injectable } from '@nestjs/common';
import { BadInputError, toError, TooLargeError, type Uuid } from '@thornbill/model';
import { KeyedMutex, Mutex } from '@thornbill/runtime';
import type Sharp from 'sharp';
import { type FileRef, hashed, type HashedFile } from './stored-file.js';
import { type Size, svgSize } from './svg-size.js';

export const SVG = 'image/svg+xml';
const MAX_PIXELS = 64_000_000;
/** For what is not decoded line by line, and so is held in memory whole. */
const MAX_HELD_PIXELS = 25_000_000;
const PREVIEW_PIXELS = 250;
const DECODING_SECONDS = 20;
const LOADERS = ['Png', 'Jpeg', 'Webp', 'Nsgif'].map((format) => `VipsForeignLoad${format}Buffer`);

export interface Picture extends Size, FileRef {
  readonly mediaType: string;
}

export interface ImageDescriptor extends Picture {
  readonly previewDescriptor: Picture;
}

export interface ReadImage {
  readonly descriptor: ImageDescriptor;
  readonly preview: HashedFile;
}

/** Tells what an image is by its bytes, whatever its uploader says, and makes its preview. */
@Injectable()
export class ImageReader {
  /** One at a time, as each takes a thread of Node's pool and up to some hundred MB. */
  private readonly decoder = new Mutex();
  /** A tenant has only one image waiting for that, so its many keep no other tenant's waiting. */
  private readonly turns = new KeyedMutex<Uuid | null>();
  private sharp: Promise<typeof Sharp> | undefined;

  async read(tenantId: Uuid | null, file: HashedFile): Promise<ReadImage> {
    const size = svgSize(file.bytes);
    if (size === undefined) {
      const sharp = await (this.sharp ??= loadSharp());
      return this.turns.run(tenantId, () => this.decoder.run(() => decode(sharp, file)));
    }
    const previewDescriptor = pictureOf(SVG, fitted(size), file);
    return { descriptor: { ...pictureOf(SVG, size, file), previewDescriptor }, preview: file };
  }
}

/** At the first image, since most processes never see one. */
async function loadSharp(): Promise<typeof Sharp> {
  const { default: sharp } = await import('sharp');
  sharp.block({ operation: ['VipsForeignLoad'] });
  sharp.unblock({ operation: LOADERS });
  sharp.cache(false);
  sharp.concurrency(1);
  return sharp;
}

async function decode(sharp: typeof Sharp, file: HashedFile): Promise<ReadImage> {
  // A camera's harmless oddities are only warnings.
  const image = sharp(file.bytes, { autoOrient: true, failOn: 'error', limitInputPixels: false });
  const {
    format,
    isProgressive,
    autoOrient: size,
  } = await image.metadata().catch(() => {
    throw new BadInputError('The file is not a PNG, JPEG, WebP, GIF or SVG image');
  });
  const isHeld = isProgressive || format === 'gif' || format === 'webp';
  const maxPixels = isHeld ? MAX_HELD_PIXELS : MAX_PIXELS;
  if (size.width * size.height > maxPixels) {
    throw new TooLargeError(
      `An image of this format may have at most ${maxPixels / 1e6} megapixels, and this has ${size.width} × ${size.height} pixels`,
    );
  }
  const previewSize = fitted(size);
  const bytes = await image
    .resize({ ...previewSize, fit: 'fill' })
    .timeout({ seconds: DECODING_SECONDS })
    .png()
    .toBuffer()
    .catch((error: unknown) => {
      throw new BadInputError(`The image cannot be read: ${toError(error).message}`);
    });
  const preview = await hashed(bytes);
  const previewDescriptor = pictureOf('image/png', previewSize, preview);
  return {
    descriptor: { ...pictureOf(`image/${format}`, size, file), previewDescriptor },
    preview,
  };
}

function fitted({ width, height }: Size): Size {
  const scale = Math.min(1, PREVIEW_PIXELS / Math.max(width, height));
  const scaled = (length: number): number => Math.max(1, Math.round(length * scale));
  return { width: scaled(width), height: scaled(height) };
}

function pictureOf(mediaType: string, { width, height }: Size, { size, etag }: FileRef): Picture {
  return { mediaType, width, height, size, etag };
}
