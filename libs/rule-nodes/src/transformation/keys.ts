// Three nodes that move, remove and rename the top-level keys of either side of a message.
import { type JsonObject, type RuleMessage, stringifyJson } from '@thornbill/model';
import {
  type NodeBehaviour,
  type OldConfiguration,
  type Outcome,
  RuleNode,
  SUCCESS,
  success,
} from '@thornbill/rule-engine';
import { asText, compileRegex, MainThreadGuard, watchReads } from '@thornbill/scripting';
import type { RE2JS } from 're2js';
import { z } from 'zod';
import { membersOf } from '../common/body.js';
import { sideField } from '../configuration-fields.js';

type Side = z.output<typeof sideField>;

const expressions = z.array(z.string()).transform((sources, context) => {
  const guard = new MainThreadGuard('Compiling the expressions');
  try {
    return sources.map((source) => (guard.check(), compileRegex(source)));
  } catch (error) {
    context.addIssue(String(error));
    return [];
  }
});

const SHORT_KEY_LENGTH = 256;

/** For the keys of one message. */
function matcherOf(patterns: readonly RE2JS[]): (key: string) => boolean {
  const guard = new MainThreadGuard('Matching the keys');
  return (key) =>
    patterns.some((pattern) => {
      guard.check();
      if (key.length <= SHORT_KEY_LENGTH) return pattern.matches(key);
      return watchReads(
        pattern,
        () => guard.check(),
        () => pattern.matches(key),
      );
    });
}

function sideUpgrades(
  field: string,
  nameInVersion1 = 'fromMetadata',
): ((old: OldConfiguration) => void)[] {
  return [
    (old) => {
      old[field] ??= String(old.fromMetadata) === 'true' ? 'METADATA' : 'DATA';
      delete old.fromMetadata;
    },
    (old) => {
      old[field] ??= old[nameInVersion1];
      Reflect.deleteProperty(old, nameInVersion1);
    },
  ];
}

function read(message: RuleMessage, side: Side): JsonObject | undefined {
  return side === 'DATA' ? membersOf(message) : new Map(Object.entries(message.metadata));
}

/** Changes one side. A body that is not an object passes as it is. */
function edit(message: RuleMessage, side: Side, change: (members: JsonObject) => void): Outcome {
  const members = read(message, side);
  if (members === undefined) return SUCCESS;
  change(members);
  if (side === 'DATA') return success({ ...message, data: stringifyJson(members) });
  return success({
    ...message,
    metadata: Object.fromEntries(Array.from(members, ([key, value]) => [key, asText(value)])),
  });
}

const copying = z.object({
  copyFrom: sideField.describe('Whether to copy from the body (`DATA`) or from the metadata.'),
  keys: expressions.describe('Regular expressions, each of which must match a whole key.'),
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.transform.TbCopyKeysNode',
  name: 'copy key-value pairs',
  category: 'TRANSFORMATION',
  description:
    'Copies the keys that match regular expressions from the body to the metadata, or back.',
  labels: SUCCESS.labels,
  configuration: copying,
  defaults: { copyFrom: 'DATA', keys: [] },
  upgrades: sideUpgrades('copyFrom'),
})
export class CopyKeys implements NodeBehaviour {
  constructor(private readonly settings: z.output<typeof copying>) {}

  onMessage(message: RuleMessage): Outcome {
    const { copyFrom, keys } = this.settings;
    const matches = matcherOf(keys);
    return edit(message, copyFrom === 'DATA' ? 'METADATA' : 'DATA', (target) => {
      for (const [key, value] of read(message, copyFrom) ?? [])
        if (matches(key)) target.set(key, value);
    });
  }
}

const deleting = z.object({
  deleteFrom: sideField.describe('Whether to delete from the body (`DATA`) or from the metadata.'),
  keys: expressions.describe('Regular expressions, each of which must match a whole key.'),
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.transform.TbDeleteKeysNode',
  name: 'delete key-value pairs',
  category: 'TRANSFORMATION',
  description: 'Removes the keys that match regular expressions from the body or the metadata.',
  labels: SUCCESS.labels,
  configuration: deleting,
  defaults: { deleteFrom: 'DATA', keys: [] },
  upgrades: sideUpgrades('deleteFrom', 'dataToFetch'),
})
export class DeleteKeys implements NodeBehaviour {
  constructor(private readonly settings: z.output<typeof deleting>) {}

  onMessage(message: RuleMessage): Outcome {
    const { deleteFrom, keys } = this.settings;
    const matches = matcherOf(keys);
    return edit(message, deleteFrom, (members) => {
      for (const key of members.keys()) if (matches(key)) members.delete(key);
    });
  }
}

const renaming = z.object({
  renameIn: sideField.describe('Whether to rename in the body (`DATA`) or in the metadata.'),
  renameKeysMapping: z.record(z.string(), z.string()).describe('For each old key, the new one.'),
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.transform.TbRenameKeysNode',
  name: 'rename keys',
  category: 'TRANSFORMATION',
  description: 'Renames keys of the body or the metadata, in the order given.',
  labels: SUCCESS.labels,
  configuration: renaming,
  defaults: { renameIn: 'DATA', renameKeysMapping: { temperatureCelsius: 'temperature' } },
  upgrades: sideUpgrades('renameIn'),
})
export class RenameKeys implements NodeBehaviour {
  constructor(private readonly settings: z.output<typeof renaming>) {}

  onMessage(message: RuleMessage): Outcome {
    return edit(message, this.settings.renameIn, (members) => {
      for (const [from, to] of Object.entries(this.settings.renameKeysMapping)) {
        const value = members.get(from);
        if (value !== undefined && members.delete(from)) members.set(to, value);
      }
    });
  }
}
