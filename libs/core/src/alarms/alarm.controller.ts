import { Body, Controller, Delete, Get, Post } from '@nestjs/common';
import {
  type AlarmDraft,
  alarmInfoJson,
  AlarmLists,
  AlarmService,
  type Scope,
  type Alarm,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { Allow, ForOperators, IdParam, MEMBERS, Returns, Scoped } from '../rest/decorators.js';
import {
  type AlarmInfoJson,
  alarmInfoSchema,
  type AlarmJson,
  alarmJson,
  alarmSchema,
} from './alarm.schema.js';

@Controller('api')
export class AlarmController {
  constructor(
    private readonly alarms: AlarmService,
    private readonly lists: AlarmLists,
  ) {}

  @Post('alarm')
  @Allow(...MEMBERS)
  @Returns(alarmSchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: alarmSchema }) draft: AlarmDraft,
  ): Promise<AlarmJson> {
    return alarmJson((await this.alarms.save(scope, draft)).alarm);
  }

  @Get('alarm/:alarmId')
  @Allow(...MEMBERS)
  @Returns(alarmSchema)
  async get(@Scoped() scope: Scope, @IdParam('alarmId') id: Uuid): Promise<AlarmJson> {
    return alarmJson(await this.alarms.get(scope, id));
  }

  @Get('alarm/info/:alarmId')
  @Allow(...MEMBERS)
  @Returns(alarmInfoSchema)
  async info(@Scoped() scope: Scope, @IdParam('alarmId') id: Uuid): Promise<AlarmInfoJson> {
    return this.withInfo(scope, await this.alarms.get(scope, id));
  }

  @Delete('alarm/:alarmId')
  @Allow(...MEMBERS)
  @Returns(z.boolean())
  async delete(@Scoped() scope: Scope, @IdParam('alarmId') id: Uuid): Promise<boolean> {
    await this.alarms.delete(scope, id);
    return true;
  }

  @Post('alarm/:alarmId/ack')
  @Allow(...MEMBERS)
  @ForOperators()
  @Returns(alarmInfoSchema)
  async acknowledge(@Scoped() scope: Scope, @IdParam('alarmId') id: Uuid): Promise<AlarmInfoJson> {
    return this.withInfo(scope, await this.alarms.acknowledge(scope, id));
  }

  @Post('alarm/:alarmId/clear')
  @Allow(...MEMBERS)
  @ForOperators()
  @Returns(alarmInfoSchema)
  async clear(@Scoped() scope: Scope, @IdParam('alarmId') id: Uuid): Promise<AlarmInfoJson> {
    return this.withInfo(scope, await this.alarms.clear(scope, id));
  }

  @Post('alarm/:alarmId/assign/:userId')
  @Allow(...MEMBERS)
  @ForOperators()
  @Returns(alarmInfoSchema)
  async assign(
    @Scoped() scope: Scope,
    @IdParam('alarmId') id: Uuid,
    @IdParam('userId') userId: Uuid,
  ): Promise<AlarmInfoJson> {
    return this.withInfo(scope, await this.alarms.assign(scope, id, userId));
  }

  @Delete('alarm/:alarmId/assign')
  @Allow(...MEMBERS)
  @ForOperators()
  @Returns(alarmInfoSchema)
  async unassign(@Scoped() scope: Scope, @IdParam('alarmId') id: Uuid): Promise<AlarmInfoJson> {
    return this.withInfo(scope, await this.alarms.assign(scope, id, null));
  }

  private async withInfo(scope: Scope, alarm: Alarm): Promise<AlarmInfoJson> {
    return alarmInfoJson(await this.lists.info(scope, alarm));
  }
}
