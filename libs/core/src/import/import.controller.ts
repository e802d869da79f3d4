import { Body, Controller, Post } from '@nestjs/common';
import type { Scope } from '@thornbill/entities';
import { Allow, Returns, Scoped } from '../rest/decorators.js';
import { ImportPreview, type Preview, preview } from './import-preview.js';
import {
  type ImportRequest,
  importRequest,
  type PartRequest,
  partRequest,
  type PreviewRequest,
  previewRequest,
} from './import-request.js';
import {
  type ImportResult,
  importResult,
  ImportService,
  type PartResult,
  partResult,
} from './import.service.js';

@Controller('api')
export class ImportController {
  constructor(
    private readonly imports: ImportService,
    private readonly previews: ImportPreview,
  ) {}

  @Post('device/bulk_import')
  @Allow('TENANT_ADMIN')
  @Returns(importResult)
  devices(
    @Scoped() scope: Scope,
    @Body({ schema: importRequest }) request: ImportRequest,
  ): Promise<ImportResult> {
    return this.imports.import(scope, 'DEVICE', request);
  }

  @Post('device/bulk_import/preview')
  @Allow('TENANT_ADMIN')
  @Returns(preview)
  previewDevices(
    @Scoped() scope: Scope,
    @Body({ schema: previewRequest }) request: PreviewRequest,
  ): Promise<Preview> {
    return this.previews.of(scope, 'DEVICE', request);
  }

  @Post('device/bulk_import/part')
  @Allow('TENANT_ADMIN')
  @Returns(partResult)
  partOfDevices(
    @Scoped() scope: Scope,
    @Body({ schema: partRequest }) request: PartRequest,
  ): Promise<PartResult> {
    return this.imports.importPart(scope, 'DEVICE', request);
  }

  @Post('asset/bulk_import')
  @Allow('TENANT_ADMIN')
  @Returns(importResult)
  assets(
    @Scoped() scope: Scope,
    @Body({ schema: importRequest }) request: ImportRequest,
  ): Promise<ImportResult> {
    return this.imports.import(scope, 'ASSET', request);
  }

  @Post('asset/bulk_import/preview')
  @Allow('TENANT_ADMIN')
  @Returns(preview)
  previewAssets(
    @Scoped() scope: Scope,
    @Body({ schema: previewRequest }) request: PreviewRequest,
  ): Promise<Preview> {
    return this.previews.of(scope, 'ASSET', request);
  }

  @Post('asset/bulk_import/part')
  @Allow('TENANT_ADMIN')
  @Returns(partResult)
  partOfAssets(
    @Scoped() scope: Scope,
    @Body({ schema: partRequest }) request: PartRequest,
  ): Promise<PartResult> {
    return this.imports.importPart(scope, 'ASSET', request);
  }
}
