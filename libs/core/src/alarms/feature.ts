import type { CoreFeature } from '../core-feature.js';
import { AlarmCommentController } from './alarm-comment.controller.js';
import { AlarmListController } from './alarm-list.controller.js';
import { AlarmController } from './alarm.controller.js';

export const alarmsFeature: CoreFeature = {
  controllers: [AlarmCommentController, AlarmController, AlarmListController],
};
