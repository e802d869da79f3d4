import { Button } from '@mantine/core';
import { Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';

export function ImportButton({ href }: { href: string }): ReactNode {
  return (
    <Button component={Link} href={href} variant="default" leftSection={<Upload size={15} />}>
      Import CSV
    </Button>
  );
}
