import { useQuery } from '@tanstack/react-query';
import { Link2Off } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { ApiError } from '../api/request.js';
import { storeTokens } from '../api/session.js';
import { Empty, Failed } from '../ui/states.js';

/** Logs in by a public link, and again whenever that login has run out. */
export default function VisitorLogin({ publicId }: { publicId: string }): ReactNode {
  const { error, refetch } = useQuery({
    queryKey: ['visitor login'],
    async queryFn() {
      storeTokens(await api.post('/api/auth/login/public', {}, { publicId }));
      return null;
    },
    gcTime: 0,
  });
  const isRefused = error instanceof ApiError && error.status === 401;
  return (
    <main>
      {isRefused && <Empty icon={Link2Off} title="This link is not valid" />}
      {error && !isRefused && <Failed error={error} retry={refetch} />}
    </main>
  );
}
