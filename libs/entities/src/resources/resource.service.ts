import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import { BadInputError, TooLargeError, type Uuid } from '@thornbill/model';
import { buffer } from 'node:stream/consumers';
import { IsNull } from 'typeorm';
import { EntityService, Persistence } from '../common/entity-service.js';
import { NotFoundError } from '../common/errors.js';
import { isVisitor, type Scope } from '../common/scope.js';
import type { Document, Fields } from '../common/table.js';
import { checkFileName, checkRoom, freeKey, freePublicKey, lockLibrary } from './admission.js';
import { ImageReader, type ReadImage } from './image-reader.js';
import { isShownTo, referencesTo, ResourceInUseError } from './references.js';
import {
  libraryOf,
  MAX_RESOURCE_BYTES,
  type Resource,
  type ResourceAddress,
  resourceKind,
  type ResourceSubType,
  type ResourceType,
} from './resource.js';
import { type FileRef, hashed, type HashedFile, piecesOf, replaceFiles } from './stored-file.js';

/** What is left out or null stays as it is, or gets its default. */
export interface ResourceDraft {
  readonly id?: Uuid | null | undefined;
  readonly resourceType: ResourceType;
  readonly resourceSubType?: ResourceSubType | null | undefined;
  readonly title?: string | null | undefined;
  readonly fileName?: string | null | undefined;
  /** A wish, for a new one. */
  readonly resourceKey?: string | null | undefined;
  readonly publicResourceKey?: string | null | undefined;
  readonly isPublic?: boolean | undefined;
  readonly descriptor?: Document | null | undefined;
}

/** A file that is ready to be stored. */
export interface Content {
  readonly file: HashedFile;
  readonly image?: ReadImage;
}

@Injectable()
export class ResourceService extends EntityService<Resource> {
  constructor(
    persistence: Persistence,
    private readonly images: ImageReader,
  ) {
    super(resourceKind, persistence);
  }

  /** The slow part of a save. Call it outside of any transaction. */
  async prepare(scope: Scope, type: ResourceType, bytes: Buffer): Promise<Content> {
    if (bytes.length === 0) throw new BadInputError('Resource data should be specified');
    if (bytes.length > MAX_RESOURCE_BYTES)
      throw new TooLargeError(`A file may have at most ${MAX_RESOURCE_BYTES} bytes`);
    const file = await hashed(bytes);
    if (type !== 'IMAGE') return { file };
    return { file, image: await this.images.read(libraryOf(scope), file) };
  }

  /** Without `bytes`, a stored one keeps its file. */
  async save(scope: Scope, draft: ResourceDraft, bytes?: Buffer): Promise<Resource> {
    const content = bytes && (await this.prepare(scope, draft.resourceType, bytes));
    return this.database.transaction((transaction) =>
      this.saveIn(transaction, scope, draft, content),
    );
  }

  /** Replaces the one that has the draft's key, if there is one. */
  async overwrite(scope: Scope, draft: ResourceDraft, bytes: Buffer): Promise<Resource> {
    const { resourceType, resourceKey } = draft;
    const content = await this.prepare(scope, resourceType, bytes);
    return this.database.transaction(async (transaction) => {
      const tenantId = libraryOf(scope);
      await lockLibrary(transaction, tenantId);
      const where = { tenantId: tenantId ?? IsNull(), resourceType };
      const old = resourceKey
        ? await this.within(transaction).find(scope, { ...where, resourceKey })
        : null;
      return this.saveIn(transaction, scope, { ...draft, id: old?.id }, content);
    });
  }

  async saveIn(
    transaction: Transaction,
    scope: Scope,
    draft: ResourceDraft,
    content?: Content,
  ): Promise<Resource> {
    await lockLibrary(transaction, libraryOf(scope));
    const saved = await this.write(transaction, scope, draft, (old) =>
      fieldsOf(transaction, libraryOf(scope), draft, content, old),
    );
    if (content) {
      const { file, image } = content;
      await replaceFiles(transaction, saved, image ? [file, image.preview] : [file]);
    }
    return saved;
  }

  /** Throws `ResourceInUseError` if something links to it, unless forced. */
  discard(scope: Scope, id: Uuid, isForced: boolean): Promise<void> {
    return this.database.transaction(async (transaction) => {
      this.attempt(transaction, scope, 'DELETED', { id });
      const resource = await this.within(transaction).lock(scope, id, 'delete');
      const references = isForced ? [] : await referencesTo(transaction, resource);
      if (references.length > 0) throw new ResourceInUseError(resource, references);
      await this.remove(transaction, scope, id);
    });
  }

  /** Only this gives a visitor anything: an image that is public, or that a public dashboard shows. */
  async at(
    scope: Scope,
    { owner, resourceType, resourceKey }: ResourceAddress,
    operation: 'read' | 'update' = 'read',
  ): Promise<Resource> {
    const tenantId = (owner === 'tenant' ? libraryOf(scope) : null) ?? IsNull();
    const where = { tenantId, resourceType, resourceKey };
    const resource = await this.database.manager.findOneBy(resourceKind.table, where);
    if (resource === null) throw new NotFoundError();
    const isShown =
      scope.kind === 'customer' &&
      isVisitor(scope) &&
      operation === 'read' &&
      resourceType === 'IMAGE' &&
      (resource.isPublic || (await isShownTo(this.database, scope, resource)));
    return isShown ? resource : this.authorized(scope, operation, resource);
  }

  /** For anybody who has the key. */
  async publicImage(publicResourceKey: string): Promise<Resource> {
    const where = { publicResourceKey, isPublic: true };
    const image = await this.database.manager.findOneBy(resourceKind.table, where);
    if (image === null) throw new NotFoundError();
    return image;
  }

  /** Of a resource that this service has given the caller. */
  pieces(resource: Resource, file: FileRef = fileOf(resource)): AsyncGenerator<Buffer> {
    return piecesOf(this.database, resource, file);
  }

  async base64(resource: Resource): Promise<string> {
    return (await buffer(this.pieces(resource))).toString('base64');
  }
}

export function fileOf({ etag, dataSize }: Resource): FileRef {
  return { etag, size: dataSize };
}

async function fieldsOf(
  transaction: Transaction,
  tenantId: Uuid | null,
  draft: ResourceDraft,
  content: Content | undefined,
  old: Resource | undefined,
): Promise<Fields<Resource>> {
  const { resourceType } = draft;
  if (old && old.resourceType !== resourceType)
    throw new BadInputError("A resource's type cannot be changed");
  const file = content?.file ?? (old && fileOf(old));
  if (file === undefined) throw new BadInputError('Resource data should be specified');
  const fileName = draft.fileName ?? old?.fileName ?? '';
  checkFileName('fileName', fileName);
  const wantedKey = old?.resourceKey ?? (draft.resourceKey || fileName);
  checkFileName('resourceKey', wantedKey);
  if (content) await checkRoom(transaction, tenantId, file.size, old?.dataSize ?? 0);

  const isImage = resourceType === 'IMAGE';
  const descriptor = isImage ? content?.image && { ...content.image.descriptor } : draft.descriptor;
  return {
    tenantId,
    resourceType,
    resourceSubType: draft.resourceSubType ?? old?.resourceSubType ?? (isImage ? 'IMAGE' : null),
    title: draft.title ?? old?.title ?? fileName,
    fileName,
    resourceKey: old ? wantedKey : await freeKey(transaction, tenantId, resourceType, wantedKey),
    etag: file.etag,
    dataSize: file.size,
    descriptor: descriptor ?? old?.descriptor ?? null,
    isPublic: isImage && (draft.isPublic ?? old?.isPublic ?? false),
    publicResourceKey: isImage
      ? (old?.publicResourceKey ?? (await freePublicKey(transaction, draft.publicResourceKey)))
      : null,
  };
}
