import type { ReactNode } from 'react';
import { ImportButton } from '../import/import-button.js';
import { useUser } from '../shell/user.js';
import { AddButton, openDialog, Page } from '../ui/index.js';
import { AssetDialog, AssetList } from './asset-list.js';

export default function AssetsPage(): ReactNode {
  const { canManage } = useUser();
  const add = canManage && (
    <AddButton onClick={() => openDialog(<AssetDialog />)}>Add asset</AddButton>
  );
  return (
    <Page
      title="Assets"
      actions={
        canManage && (
          <>
            <ImportButton href="/assets/import" />
            {add}
          </>
        )
      }
    >
      <AssetList addButton={add} />
    </Page>
  );
}
