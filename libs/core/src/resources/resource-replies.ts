import { Injectable } from '@nestjs/common';
import {
  AccessDeniedError,
  fileOf,
  type FileRef,
  type ImageDescriptor,
  KEY_STORES,
  linkOf,
  MEDIA_TYPES,
  type Resource,
  ResourceInUseError,
  ResourceService,
  type Scope,
  SVG,
  type User,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { attachmentHeaders } from '@thornbill/runtime';
import type { FastifyReply } from 'fastify';
import { Readable } from 'node:stream';
import { idOf } from '../rest/schemas.js';
import type { DeletionJson, ExportJson } from './resource.schema.js';

const IMAGE_POLICY = "default-src 'none'";
/** Should a browser open one all the same, it has no script, no forms and not our origin. */
const SVG_POLICY = `${IMAGE_POLICY}; style-src 'unsafe-inline'; img-src data:; sandbox`;

/** The answers that the routes of images, resources and dashboards share. */
@Injectable()
export class ResourceReplies {
  constructor(private readonly resources: ResourceService) {}

  image(reply: FastifyReply, image: Resource, as: 'file' | 'preview' | 'public'): FastifyReply {
    const whole = image.descriptor as unknown as ImageDescriptor;
    const { mediaType, ...file } = as === 'preview' ? whole.previewDescriptor : whole;
    const isSvg = mediaType === SVG;
    return this.ifChanged(reply, image, file, {
      ...(as === 'public' && !isSvg
        ? { 'content-type': mediaType, 'x-content-type-options': 'nosniff' }
        : attachmentHeaders({ fileName: image.fileName, contentType: mediaType })),
      'content-security-policy': isSvg ? SVG_POLICY : IMAGE_POLICY,
    });
  }

  /** With its type and its ETag. */
  typed(reply: FastifyReply, user: User, resource: Resource): FastifyReply {
    const { resourceType, fileName } = forReader(user, resource);
    if (resourceType === 'IMAGE') return this.image(reply, resource, 'file');
    const headers = attachmentHeaders({ fileName, contentType: MEDIA_TYPES[resourceType] ?? '' });
    return this.ifChanged(reply, resource, fileOf(resource), headers);
  }

  untyped(reply: FastifyReply, user: User, resource: Resource): FastifyReply {
    return this.send(reply, forReader(user, resource), fileOf(resource), {
      ...attachmentHeaders({ fileName: resource.fileName, contentType: '' }),
      'cache-control': 'no-cache, no-store, max-age=0, must-revalidate',
    });
  }

  async exported(user: User, resource: Resource): Promise<ExportJson> {
    const { title, resourceType, resourceKey, fileName, descriptor } = forReader(user, resource);
    const mediaType = MEDIA_TYPES[resourceType] ?? descriptor?.mediaType;
    return {
      link: linkOf(resource),
      title,
      type: resourceType,
      subType: resource.resourceSubType ?? undefined,
      resourceKey,
      fileName,
      publicResourceKey: resource.publicResourceKey ?? undefined,
      public: resource.isPublic,
      mediaType: typeof mediaType === 'string' ? mediaType : undefined,
      data: await this.resources.base64(resource),
    };
  }

  async deleted(
    reply: FastifyReply,
    scope: Scope,
    id: Uuid,
    isForced: boolean,
  ): Promise<DeletionJson> {
    try {
      await this.resources.discard(scope, id, isForced);
      return { success: true, references: null };
    } catch (error) {
      if (!(error instanceof ResourceInUseError)) throw error;
      const references: NonNullable<DeletionJson['references']> = {};
      for (const { entityType, id, tenantId, name } of error.references) {
        const user = { id: idOf(entityType, id), tenantId: idOf('TENANT', tenantId), name };
        (references[entityType] ??= []).push(user);
      }
      void reply.code(400);
      return { success: false, references };
    }
  }

  private ifChanged(
    reply: FastifyReply,
    resource: Resource,
    file: FileRef,
    headers: Record<string, string>,
  ): FastifyReply {
    void reply.headers({ etag: `"${file.etag}"`, 'cache-control': 'no-cache' });
    const isKnown = reply.request.headers['if-none-match']?.includes(file.etag);
    return isKnown ? reply.code(304).send() : this.send(reply, resource, file, headers);
  }

  /** Piece by piece, so that a slow reader holds little memory. */
  private send(
    reply: FastifyReply,
    resource: Resource,
    file: FileRef,
    headers: Record<string, string>,
  ): FastifyReply {
    const body = Readable.from(this.resources.pieces(resource, file), { objectMode: false });
    return reply.headers({ ...headers, 'content-length': file.size }).send(body);
  }
}

/** A read-only user gets no secret. */
function forReader({ readOnly }: User, resource: Resource): Resource {
  if (readOnly && KEY_STORES.includes(resource.resourceType)) throw new AccessDeniedError();
  return resource;
}
