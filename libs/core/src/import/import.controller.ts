import { Body, Controller, Post } from '@nestjs/common';
import type { Scope } from '@thornbill/entities';
import { Allow, Returns, Scoped } from '../rest/decorators.js';
import { type ImportRequest, importRequest } from './import-row.js';
import { type ImportResult, importResult, ImportService } from './import.service.js';

@Controller('api')
export class ImportController {
  constructor(private readonly imports: ImportService) {}

  @Post('device/bulk_import')
  @Allow('TENANT_ADMIN')
  @Returns(importResult)
  devices(
    @Scoped() scope: Scope,
    @Body({ schema: importRequest }) request: ImportRequest,
  ): Promise<ImportResult> {
    return this.imports.import(scope, 'DEVICE', request);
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
}
