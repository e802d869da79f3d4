import { Group, Stack, Text } from '@mantine/core';
import { Check, Download } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Api } from '../api/client.js';
import { useBrand } from '../shell/brand.js';
import { ActionButtons, CodeBlock } from '../ui/bits.js';
import { saveFile } from '../ui/files.js';

export async function makeBackupCodes(client: Api): Promise<string[]> {
  const factor = await client.post('/api/2fa/account/config/generate', {
    providerType: 'BACKUP_CODE',
  });
  await client.post('/api/2fa/account/config', {}, factor);
  return 'codes' in factor ? factor.codes : [];
}

export function BackupCodes({ codes, onDone }: { codes: string[]; onDone: () => void }): ReactNode {
  const { name } = useBrand();
  const text = codes.join('\n');
  const download = (): void =>
    saveFile(`${name} backup codes.txt`, new Blob([text, '\n'], { type: 'text/plain' }));
  return (
    <Stack>
      <Text size="sm">
        Keep them somewhere safe. Each works once, and they cannot be shown again.
      </Text>
      <CodeBlock label="Backup codes">{text}</CodeBlock>
      <Group justify="flex-end" gap="xs">
        <ActionButtons
          actions={[
            { label: 'Download', icon: Download, run: download },
            { label: 'Done', icon: Check, run: onDone },
          ]}
        />
      </Group>
    </Stack>
  );
}
