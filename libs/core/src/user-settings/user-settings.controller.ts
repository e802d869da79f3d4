import { Body, Controller, Delete, Get, Param, Post, Put } from '@nestjs/common';
import {
  type Scope,
  USER_SETTINGS_TYPES,
  UserSettings,
  type UserSettingsType,
} from '@thornbill/entities';
import { z } from 'zod';
import { Allow, EVERYONE, Returns, Scoped } from '../rest/decorators.js';
import { anyCase } from '../rest/schemas.js';

const settings = z.record(z.string(), z.unknown());
type Json = z.output<typeof settings>;

const Type = (): ParameterDecorator =>
  Param('settingsType', { schema: anyCase(z.enum(USER_SETTINGS_TYPES)) });
const Paths = (): ParameterDecorator =>
  Param('paths', { schema: z.string().describe('Dotted paths, with commas between them.') });

@Controller('api/user/settings')
export class UserSettingsController {
  constructor(private readonly settings: UserSettings) {}

  @Get()
  @Allow(...EVERYONE)
  @Returns(settings)
  readGeneral(@Scoped() scope: Scope): Promise<Json> {
    return this.read(scope, 'GENERAL');
  }

  @Post()
  @Allow(...EVERYONE)
  @Returns(settings)
  async replaceGeneral(
    @Scoped() scope: Scope,
    @Body({ schema: settings }) body: Json,
  ): Promise<Json> {
    await this.settings.replace(scope, 'GENERAL', body);
    return body;
  }

  @Put()
  @Allow(...EVERYONE)
  mergeGeneral(@Scoped() scope: Scope, @Body({ schema: settings }) body: Json): Promise<void> {
    return this.merge(scope, 'GENERAL', body);
  }

  @Delete(':paths')
  @Allow(...EVERYONE)
  removeGeneral(@Scoped() scope: Scope, @Paths() paths: string): Promise<void> {
    return this.remove(scope, 'GENERAL', paths);
  }

  @Get(':settingsType')
  @Allow(...EVERYONE)
  @Returns(settings)
  read(@Scoped() scope: Scope, @Type() type: UserSettingsType): Promise<Json> {
    return this.settings.read(scope, type);
  }

  /** Each key of the body is a dotted path. */
  @Put(':settingsType')
  @Allow(...EVERYONE)
  merge(
    @Scoped() scope: Scope,
    @Type() type: UserSettingsType,
    @Body({ schema: settings }) body: Json,
  ): Promise<void> {
    return this.settings.merge(scope, type, body);
  }

  @Delete(':settingsType/:paths')
  @Allow(...EVERYONE)
  remove(
    @Scoped() scope: Scope,
    @Type() type: UserSettingsType,
    @Paths() paths: string,
  ): Promise<void> {
    return this.settings.remove(scope, type, paths.split(','));
  }
}
