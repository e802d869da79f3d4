import { List, Stack, Text } from '@mantine/core';
import type { Omission } from '@thornbill/dashboards';
import type { ReactNode } from 'react';

/** Each once, with the widgets that it concerns. */
export function Omissions({ of }: { of: readonly Omission[] }): ReactNode {
  return (
    <Stack gap="xs">
      <List size="sm" spacing={6} aria-label="Not carried over">
        {[...Map.groupBy(of, ({ what }) => what)].map(([what, all]) => (
          <List.Item key={what} className="wrap">
            {what}
            <span className="subline">
              {all
                .map(({ where }) => where)
                .filter(Boolean)
                .join(', ')}
            </span>
          </List.Item>
        ))}
      </List>
      <Text size="sm" c="dimmed">
        ThingsBoard’s document is kept whole, even after an edit.
      </Text>
    </Stack>
  );
}
