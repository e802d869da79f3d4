import { Body, Controller, Delete, Get, Param, Post, Query, Req, Res } from '@nestjs/common';
import {
  CHECKSUM_ALGORITHMS,
  mapPage,
  OTA_TYPES,
  type OtaPackageDraft,
  OtaPackageService,
  type Page,
  type Scope,
} from '@thornbill/entities';
import type { OtaType } from '@thornbill/messages';
import { BadInputError, type Uuid } from '@thornbill/model';
import { attachmentHeaders } from '@thornbill/runtime';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Allow, IdParam, MEMBERS, Returns, Scoped } from '../rest/decorators.js';
import { pageOf, type PageQuery, pageQuery } from '../rest/paging.js';
import { readFilePart } from '../rest/read-file-part.js';
import { type OtaPackageJson, otaPackageJson, otaPackageSchema } from './ota-package.schema.js';

const checksumQuery = z.object({
  checksumAlgorithm: z.string().optional(),
  checksum: z.string().optional(),
});
const PackageId = (): ParameterDecorator => IdParam('otaPackageId');
const PackageType = (): ParameterDecorator =>
  Param('otaPackageType', { schema: z.enum(OTA_TYPES) });

@Controller('api')
export class OtaPackageController {
  constructor(private readonly packages: OtaPackageService) {}

  @Post('otaPackage')
  @Allow('TENANT_ADMIN')
  @Returns(otaPackageSchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: otaPackageSchema }) draft: OtaPackageDraft,
  ): Promise<OtaPackageJson> {
    return otaPackageJson(await this.packages.save(scope, draft));
  }

  /** Multipart, with the part `file`. The two parameters may also be fields of the form. */
  @Post('otaPackage/:otaPackageId')
  @Allow('TENANT_ADMIN')
  @Returns(otaPackageSchema)
  async upload(
    @Scoped() scope: Scope,
    @PackageId() id: Uuid,
    @Query({ schema: checksumQuery }) query: z.output<typeof checksumQuery>,
    @Req() request: FastifyRequest,
  ): Promise<OtaPackageJson> {
    await this.packages.get(scope, id, 'update');
    const { fields, ...file } = await readFilePart(request.raw);
    const named = (query.checksumAlgorithm ?? fields.checksumAlgorithm)?.toUpperCase();
    const checksumAlgorithm = CHECKSUM_ALGORITHMS.find((each) => each === named);
    if (checksumAlgorithm === undefined)
      throw new BadInputError(`checksumAlgorithm must be one of ${CHECKSUM_ALGORITHMS.join(', ')}`);
    const checksum = query.checksum ?? (fields.checksum || undefined);
    return otaPackageJson(
      await this.packages.upload(scope, id, { ...file, checksumAlgorithm, checksum }),
    );
  }

  @Get('otaPackage/info/:otaPackageId')
  @Allow(...MEMBERS)
  @Returns(otaPackageSchema)
  async info(@Scoped() scope: Scope, @PackageId() id: Uuid): Promise<OtaPackageJson> {
    return otaPackageJson(await this.packages.get(scope, id));
  }

  @Get('otaPackage/:otaPackageId')
  @Allow('TENANT_ADMIN')
  @Returns(otaPackageSchema)
  async get(@Scoped() scope: Scope, @PackageId() id: Uuid): Promise<OtaPackageJson> {
    const found = await this.packages.get(scope, id);
    return {
      ...otaPackageJson(found),
      data: (await this.packages.file(scope, found)).toString('base64') || null,
    };
  }

  @Get('otaPackage/:otaPackageId/download')
  @Allow('TENANT_ADMIN')
  async download(
    @Scoped() scope: Scope,
    @PackageId() id: Uuid,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const found = await this.packages.get(scope, id);
    const { fileName, contentType } = found;
    if (fileName === null) throw new BadInputError('The package has no file');
    const bytes = await this.packages.file(scope, found);
    void reply.headers(attachmentHeaders({ fileName, contentType: contentType ?? '' })).send(bytes);
  }

  @Delete('otaPackage/:otaPackageId')
  @Allow('TENANT_ADMIN')
  delete(@Scoped() scope: Scope, @PackageId() id: Uuid): Promise<void> {
    return this.packages.delete(scope, id);
  }

  @Get('otaPackages')
  @Allow(...MEMBERS)
  @Returns(pageOf(otaPackageSchema))
  async page(
    @Scoped() scope: Scope,
    @Query({ schema: pageQuery }) link: PageQuery,
  ): Promise<Page<OtaPackageJson>> {
    return mapPage(await this.packages.page(scope, link), otaPackageJson);
  }

  @Get('otaPackages/:deviceProfileId/:otaPackageType')
  @Allow(...MEMBERS)
  @Returns(pageOf(otaPackageSchema))
  async assignable(
    @Scoped() scope: Scope,
    @IdParam('deviceProfileId') profileId: Uuid,
    @PackageType() type: OtaType,
    @Query({ schema: pageQuery }) link: PageQuery,
  ): Promise<Page<OtaPackageJson>> {
    return mapPage(await this.packages.assignable(scope, link, profileId, type), otaPackageJson);
  }

  @Get('devices/count/:otaPackageType/:deviceProfileId')
  @Allow(...MEMBERS)
  @Returns(z.number())
  countFollowers(
    @Scoped() scope: Scope,
    @IdParam('deviceProfileId') profileId: Uuid,
    @PackageType() type: OtaType,
  ): Promise<number> {
    return this.packages.countFollowers(scope, profileId, type);
  }
}
