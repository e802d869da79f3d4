import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import { BadInputError, TooLargeError } from '@thornbill/model';
import { Any } from 'typeorm';
import type { Scope } from '../common/scope.js';
import { lockLibrary } from './admission.js';
import { IMAGE_PREFIX, linksIn, parseLink, withLinks } from './links.js';
import { addressOf, libraryOf, linkOf, linkTo, type Resource } from './resource.js';
import { type Content, type ResourceDraft, ResourceService } from './resource.service.js';

const MAX_EXPORT_BYTES = 32 * 1024 * 1024;
/** ThingsBoard's older exports put a prefix before the data URL, some with the image's name. */
const EMBEDDED = /^(?:tb-image(?::[^;]*)?;)?data:image\/[\w.+-]+;base64,/;

/** A resource that comes inside a dashboard. */
export interface CarriedResource extends ResourceDraft {
  /** What the dashboard calls it. */
  readonly link: string | null;
  readonly bytes: Buffer;
}

/** The rest of the work, for the transaction that saves the entity. */
export type Prepared<Result> = (transaction: Transaction) => Promise<Result>;

const STAYS: Prepared<undefined> = () => Promise.resolve(undefined);

/** Moves files between the library and the entities that carry them. */
@Injectable()
export class ResourceTransfer {
  constructor(private readonly resources: ResourceService) {}

  /** Moves an entity's `image` to the gallery if it is a data URL, and then gives its link. */
  async prepareImage(
    scope: Scope,
    image: string | null,
    title: string,
  ): Promise<Prepared<string | undefined>> {
    const [prefix] = EMBEDDED.exec(image ?? '') ?? [];
    if (image === null || prefix === undefined) return STAYS;
    const bytes = Buffer.from(image.slice(prefix.length), 'base64');
    const content = await this.resources.prepare(scope, 'IMAGE', bytes).catch((error: unknown) => {
      // A browser may show what the gallery does not take, such as a BMP.
      if (!(error instanceof BadInputError)) throw error;
    });
    if (!content?.image) return STAYS;
    const words = title.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
    const extension = /\/(\w+)/.exec(content.image.descriptor.mediaType)?.[1] ?? '';
    const draft = {
      resourceType: 'IMAGE',
      title: shortened(title),
      fileName: `${shortened(words.join('_'))}.${extension}`,
    } as const;
    return async (transaction) =>
      IMAGE_PREFIX + linkOf(await this.findOrAdd(transaction, scope, draft, content));
  }

  /** Gives the value with its links leading to the imported resources, whose keys may differ here. */
  async prepareImport<Value>(
    scope: Scope,
    value: Value,
    carried: readonly CarriedResource[],
  ): Promise<Prepared<Value>> {
    if (carried.length === 0) return () => Promise.resolve(value);
    const contents = new Map<CarriedResource, Content>();
    for (const each of carried) {
      const prepared = this.resources.prepare(scope, each.resourceType, each.bytes);
      contents.set(each, await naming(each, prepared));
    }
    return async (transaction) => {
      const imported = new Map<string, Resource>();
      for (const [draft, content] of contents) {
        const address = parseLink(draft.link ?? '');
        const wanted = { ...draft, resourceKey: address?.resourceKey ?? draft.resourceKey };
        const found = await naming(draft, this.findOrAdd(transaction, scope, wanted, content));
        if (address) imported.set(linkTo(address), found);
      }
      return withLinks(value, (address) => {
        const found = imported.get(linkTo(address));
        return found && addressOf(found);
      });
    };
  }

  /** Those that the value links to. Only for administrators. */
  async linkedFrom(scope: Scope, value: unknown): Promise<Resource[]> {
    const links = linksIn(value);
    const keys = [...links].flatMap((link) => parseLink(link)?.resourceKey ?? []);
    const named = await this.resources.list(scope, { resourceKey: Any(keys) });
    const linked = named.filter((resource) => links.has(linkOf(resource)));
    if (linked.reduce((sum, { dataSize }) => sum + dataSize, 0) > MAX_EXPORT_BYTES) {
      throw new TooLargeError(
        `The dashboard's images and resources come to over ${MAX_EXPORT_BYTES / 2 ** 20} MiB: export them one by one`,
      );
    }
    return linked;
  }

  /** The same bytes are not stored twice. */
  private async findOrAdd(
    transaction: Transaction,
    scope: Scope,
    draft: ResourceDraft,
    content: Content,
  ): Promise<Resource> {
    await lockLibrary(transaction, libraryOf(scope));
    const where = { resourceType: draft.resourceType, etag: content.file.etag };
    const same = await this.resources.within(transaction).list(scope, where);
    return (
      same.find(({ resourceKey }) => resourceKey === draft.resourceKey) ??
      same[0] ??
      this.resources.saveIn(transaction, scope, draft, content)
    );
  }
}

function shortened(text: string): string {
  return text.slice(0, 200).toWellFormed();
}

function naming<Result>({ fileName }: ResourceDraft, work: Promise<Result>): Promise<Result> {
  return work.catch((error: unknown) => {
    if (!(error instanceof BadInputError)) throw error;
    throw new BadInputError(`The resource ${fileName ?? ''} cannot be imported: ${error.message}`);
  });
}
