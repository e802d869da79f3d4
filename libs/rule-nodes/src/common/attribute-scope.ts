import {
  ATTRIBUTE_SCOPES,
  type AttributeScope,
  BadInputError,
  type RuleMessage,
} from '@thornbill/model';

/** Metadata `scope` overrides a node's own. */
export function scopeFor(
  { metadata: { scope: named } }: RuleMessage,
  configured: AttributeScope,
): AttributeScope {
  const scope = named ? ATTRIBUTE_SCOPES.find((each) => each === named) : configured;
  if (scope === undefined)
    throw new BadInputError(`Unknown attribute scope ${JSON.stringify(named)}`);
  return scope;
}
