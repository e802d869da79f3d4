import { FileInput, SegmentedControl } from '@mantine/core';
import { Download, Package, Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, Verbatim } from '../api/client.js';
import type { OtaPackage } from '../api/entities.js';
import type { Body } from '../api/operations.js';
import { perform } from '../api/queries.js';
import { EntityLink } from '../entities/entity-link.js';
import { ChoiceField, EntityField, FormDialog, Row, TextField } from '../forms/index.js';
import { useUser } from '../shell/user.js';
import {
  AddButton,
  CREATED,
  deleteAction,
  Empty,
  formatBytes,
  humanize,
  openDialog,
  Page,
  PagedList,
  saveFile,
  Tag,
} from '../ui/index.js';

const ALGORITHMS = {
  SHA256: 'SHA-256',
  SHA384: 'SHA-384',
  SHA512: 'SHA-512',
  MD5: 'MD5',
  CRC32: 'CRC-32',
  MURMUR3_32: 'Murmur3, 32 bits',
  MURMUR3_128: 'Murmur3, 128 bits',
};

const remove = (otaPackageId: string): Promise<unknown> =>
  api.delete('/api/otaPackage/{otaPackageId}', { otaPackageId });

async function download({ id, fileName, title }: OtaPackage): Promise<void> {
  const response = await api.raw('get', '/api/otaPackage/{otaPackageId}/download', {
    otaPackageId: id.id,
  });
  saveFile(fileName ?? title, await response.blob());
}

export default function PackagesPage(): ReactNode {
  const { canManage } = useUser();
  const add = canManage && (
    <AddButton onClick={() => openDialog(<PackageDialog />)}>Add package</AddButton>
  );
  return (
    <Page title="OTA packages" actions={add}>
      <PagedList
        label="Packages"
        load={(link) => api.page('/api/otaPackages', link)}
        empty={
          <Empty icon={Package} title="No packages yet" action={add}>
            Upload firmware or software, then choose it in a device profile or on one device to roll
            it out.
          </Empty>
        }
        columns={[
          {
            title: 'Title',
            sort: 'title',
            cell: ({ title, fileName, url }) => (
              <>
                <span className="row-lead">{title}</span>
                <span className="subline wrap">{fileName ?? url}</span>
              </>
            ),
          },
          { title: 'Version', cell: ({ version }) => version },
          { title: 'Type', minor: true, cell: ({ type }) => <Tag>{humanize(type)}</Tag> },
          {
            title: 'Profile',
            minor: true,
            cell: ({ deviceProfileId }) => <EntityLink entity={deviceProfileId} />,
          },
          {
            title: 'Checksum',
            minor: true,
            cell: ({ checksum, checksumAlgorithm }) =>
              checksum && (
                <span className="mono" title={`${checksumAlgorithm ?? ''} ${checksum}`}>
                  {checksum.slice(0, 10)}
                </span>
              ),
          },
          {
            title: 'Size',
            numeric: true,
            cell: ({ dataSize }) => dataSize && formatBytes(dataSize),
          },
          CREATED,
        ]}
        actions={(row) => [
          row.hasData === true && {
            label: 'Download',
            icon: Download,
            run: () => perform(download(row)),
          },
          canManage && deleteAction(`${row.title} ${row.version ?? ''}`, () => remove(row.id.id)),
        ]}
      />
    </Page>
  );
}

interface Draft {
  info: Body<'post', '/api/otaPackage'>;
  file: File | null;
  checksumAlgorithm: keyof typeof ALGORITHMS;
  checksum: string;
}

async function create({ info, file, checksumAlgorithm, checksum }: Draft): Promise<void> {
  if (!info.usesUrl && file === null) throw new Error('Choose a file.');
  const { id } = await api.post(
    '/api/otaPackage',
    {},
    { ...info, url: info.usesUrl ? info.url : null },
  );
  if (info.usesUrl || file === null) return;
  const form = new FormData();
  form.set('file', file);
  try {
    await api.post(
      '/api/otaPackage/{otaPackageId}',
      { otaPackageId: id.id, checksumAlgorithm, checksum: checksum.trim() },
      new Verbatim(form),
    );
  } catch (error) {
    // Left without its file, the package would take the title and version of the next try.
    await remove(id.id);
    throw error;
  }
}

function PackageDialog(): ReactNode {
  const initial: Draft = {
    info: { type: 'FIRMWARE' },
    file: null,
    checksumAlgorithm: 'SHA256',
    checksum: '',
  };
  return (
    <FormDialog title="Add package" verb="Add package" size="lg" initial={initial} save={create}>
      {(form) => {
        const info = form.at('info');
        return (
          <>
            <Row>
              <TextField label="Title" required first of={info.at('title')} />
              <TextField label="Version" required of={info.at('version')} />
            </Row>
            <Row>
              <ChoiceField label="Type" choices={['FIRMWARE', 'SOFTWARE']} of={info.at('type')} />
              <EntityField
                label="Device profile"
                type="DEVICE_PROFILE"
                required
                of={info.at('deviceProfileId')}
              />
            </Row>
            <SegmentedControl
              aria-label="Source"
              data={[
                { value: 'file', label: 'Upload a file' },
                { value: 'url', label: 'Kept elsewhere' },
              ]}
              value={info.value.usesUrl ? 'url' : 'file'}
              onChange={(source) => info.patch({ usesUrl: source === 'url' })}
            />
            {info.value.usesUrl ? (
              <TextField
                label="URL"
                description="Devices download it from there."
                type="url"
                required
                of={info.at('url')}
              />
            ) : (
              <>
                <FileInput
                  label="File"
                  placeholder="Choose a file"
                  withAsterisk
                  leftSection={<Upload size={15} />}
                  value={form.value.file}
                  onChange={form.at('file').set}
                />
                <Row>
                  <ChoiceField
                    label="Checksum algorithm"
                    choices={ALGORITHMS}
                    of={form.at('checksumAlgorithm')}
                  />
                  <TextField
                    label="Expected checksum"
                    placeholder="Optional"
                    of={form.at('checksum')}
                  />
                </Row>
              </>
            )}
          </>
        );
      }}
    </FormDialog>
  );
}
