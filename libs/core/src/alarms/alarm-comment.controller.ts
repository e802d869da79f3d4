import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import {
  type AlarmComment,
  AlarmCommentService,
  mapPage,
  type Page,
  type Scope,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import {
  Allow,
  EVERYONE,
  ForOperators,
  IdParam,
  MEMBERS,
  Returns,
  Scoped,
} from '../rest/decorators.js';
import { pageOf, type PageQuery, pageQuery } from '../rest/paging.js';
import {
  idOf,
  optionalIdOf,
  readOnly,
  reference,
  requiredReference,
  text,
} from '../rest/schemas.js';

const commentSchema = z.object({
  id: reference,
  createdTime: readOnly(z.number()),
  alarmId: readOnly(requiredReference),
  userId: readOnly(requiredReference),
  type: readOnly(z.enum(['SYSTEM', 'OTHER'])),
  name: readOnly(z.string()),
  comment: z.record(z.string(), z.unknown()),
});
const commentInfoSchema = commentSchema.extend({ firstName: text, lastName: text, email: text });

type CommentJson = z.input<typeof commentSchema>;

function commentJson({
  id,
  createdTime,
  alarmId,
  userId,
  type,
  comment,
}: AlarmComment): CommentJson {
  const ids = { id: { id }, alarmId: idOf('ALARM', alarmId), userId: optionalIdOf('USER', userId) };
  return { ...ids, createdTime, type, comment, name: JSON.stringify(comment) };
}

@Controller('api')
export class AlarmCommentController {
  constructor(private readonly comments: AlarmCommentService) {}

  @Post('alarm/:alarmId/comment')
  @Allow(...MEMBERS)
  @ForOperators()
  @Returns(commentSchema)
  async save(
    @Scoped() scope: Scope,
    @IdParam('alarmId') alarmId: Uuid,
    @Body({ schema: commentSchema }) { id, comment }: z.output<typeof commentSchema>,
  ): Promise<CommentJson> {
    return commentJson(await this.comments.save(scope, alarmId, id, comment));
  }

  @Get('alarm/:alarmId/comment')
  @Allow(...EVERYONE)
  @Returns(pageOf(commentInfoSchema))
  async page(
    @Scoped() scope: Scope,
    @IdParam('alarmId') alarmId: Uuid,
    @Query({ schema: pageQuery }) link: PageQuery,
  ): Promise<Page<z.input<typeof commentInfoSchema>>> {
    return mapPage(await this.comments.page(scope, alarmId, link), (comment) => {
      const { firstName = null, lastName = null, email = null } = comment.author ?? {};
      return { ...commentJson(comment), firstName, lastName, email };
    });
  }

  @Delete('alarm/:alarmId/comment/:commentId')
  @Allow(...MEMBERS)
  @ForOperators()
  delete(
    @Scoped() scope: Scope,
    @IdParam('alarmId') alarmId: Uuid,
    @IdParam('commentId') id: Uuid,
  ): Promise<void> {
    return this.comments.delete(scope, alarmId, id);
  }
}
