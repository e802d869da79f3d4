import {
  type Device,
  type OtaFile,
  Refusal,
  type TransportService,
} from '@thornbill/transport-common';

export const OTA_REQUEST = /^v2\/([fs]w)\/request\/(-?\d{1,10})\/chunk\/(\d{1,10})$/;

const MAX_DOWNLOADS = 8;

/** One connection's downloads. Each keeps the package and the chunk size with which it began. */
export class OtaDownloads {
  private readonly downloads = new Map<string, { readonly file: Promise<OtaFile>; size: number }>();

  constructor(private readonly service: TransportService) {}

  async chunk(
    device: Device,
    [, kind, id, index]: RegExpExecArray,
    payload: Buffer,
  ): Promise<{ topic: string; payload: Buffer }> {
    const sizeText = payload.toString().trim();
    if (!/^\d{0,10}$/.test(sizeText))
      throw new Refusal('badPayload', 'The chunk size must be a number');
    if (Number(sizeText) > this.service.settings.NETTY_MAX_PAYLOAD_SIZE)
      throw new Refusal('notFound', 'PAYLOAD_TOO_LARGE');

    const prefix = `v2/${kind ?? ''}/response/${id ?? ''}/chunk/`;
    const download = this.downloads.get(prefix) ?? {
      file: this.service.otaFiles.open(device, kind === 'fw' ? 'FIRMWARE' : 'SOFTWARE'),
      size: 0,
    };
    const size = (download.size = Number(sizeText) || download.size);
    this.downloads.set(prefix, download);
    const [oldest = ''] = this.downloads.keys();
    if (this.downloads.size > MAX_DOWNLOADS) this.downloads.delete(oldest);
    return {
      topic: prefix + (index ?? ''),
      payload: await (await download.file).chunk(size, Number(index)),
    };
  }
}
