import type { ReactNode } from 'react';
import type { User } from '../api/entities.js';
import { Status } from '../ui/index.js';

export function accountOf({ additionalInfo }: User): { isActivated: boolean; isEnabled: boolean } {
  return {
    isActivated: additionalInfo?.userActivated === true,
    isEnabled: additionalInfo?.userCredentialsEnabled === true,
  };
}

export function AccountState({ user }: { user: User }): ReactNode {
  const { isActivated, isEnabled } = accountOf(user);
  return (
    <Status on={isEnabled}>
      {isEnabled ? 'Active' : isActivated ? 'Disabled' : 'Not yet activated'}
    </Status>
  );
}
