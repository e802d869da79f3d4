import type { Context, Draft } from '../context.js';
import { dataSources, targetOf } from '../sources.js';

export function unsupported(context: Context): Draft {
  const originalType = context.typeName.replace(/^tenant\./, '');
  context.omit(
    originalType === context.typeName
      ? `There is no widget like “${originalType}”. Its data is shown as a table.`
      : `The custom widget “${originalType}” cannot run here. Its data is shown as a table.`,
  );
  const sources = dataSources(context);
  return {
    type: 'unsupported',
    originalType,
    ...sources,
    alias: sources.alias ?? targetOf(context),
  };
}
