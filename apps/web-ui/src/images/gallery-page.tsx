import { Button, Group, Stack } from '@mantine/core';
import { Eye, EyeOff, Images, Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { Resource } from '../api/entities.js';
import { perform } from '../api/queries.js';
import { resourceActions } from '../resources/resource-actions.js';
import { isChangeable, isSystems } from '../resources/resources.js';
import { useUser } from '../shell/user.js';
import {
  type Action,
  chooseFile,
  CodeBlock,
  CREATED,
  Dialog,
  Empty,
  formatBytes,
  openDialog,
  Page,
  PagedList,
  Tag,
  Titled,
} from '../ui/index.js';
import { useImageUrl } from './image-url.js';
import { IMAGE_FILES, linkTo, uploadImage } from './images.js';
import { Thumbnail } from './thumbnail.js';

function measuresOf({ descriptor }: Resource): { width: number; height: number; size: number } {
  return descriptor as ReturnType<typeof measuresOf>;
}

function publicityAction(image: Resource): Action {
  const params = {
    owner: isSystems(image) ? 'system' : 'tenant',
    imageKey: image.resourceKey ?? '',
    isPublic: String(!image.public),
  } as const;
  return {
    label: image.public ? 'Make private' : 'Make public',
    icon: image.public ? EyeOff : Eye,
    run: () => perform(api.put('/api/images/{owner}/{imageKey}/public/{isPublic}', params)),
  };
}

async function upload(): Promise<void> {
  const file = await chooseFile(IMAGE_FILES);
  await perform(uploadImage(file), `Uploaded ${file.name}`);
}

export default function GalleryPage(): ReactNode {
  const user = useUser();
  const add = user.canManage && (
    <Button leftSection={<Upload size={16} />} onClick={() => void upload()}>
      Upload image
    </Button>
  );
  return (
    <Page title="Images" actions={add}>
      <PagedList<Resource>
        label="Images"
        load={(link) => api.page('/api/images', { ...link, includeSystemImages: 'true' })}
        onOpen={(image) => openDialog(<ImageDialog image={image} />)}
        empty={
          <Empty icon={Images} title="No images yet" action={add}>
            Floor plans, markers and backgrounds for dashboards: PNG, JPEG, WebP, GIF or SVG, up to
            10 MiB.
          </Empty>
        }
        columns={[
          {
            title: 'Image',
            sort: 'title',
            cell: ({ link, title, resourceKey }) => (
              <Group gap="sm" wrap="nowrap" component="span">
                <Thumbnail link={link} />
                <span className="wrap">
                  <Titled title={title} note={resourceKey !== title && resourceKey} />
                </span>
              </Group>
            ),
          },
          {
            title: 'Access',
            cell: (image) => (
              <Group gap={4}>
                <Tag color={image.public ? 'blue' : 'gray'}>
                  {image.public ? 'Public' : 'Private'}
                </Tag>
                {user.isTenantAdmin && isSystems(image) && <Tag>System</Tag>}
              </Group>
            ),
          },
          {
            title: 'Pixels',
            numeric: true,
            minor: true,
            cell: (image) => `${measuresOf(image).width} × ${measuresOf(image).height}`,
          },
          {
            title: 'Size',
            sort: 'dataSize',
            numeric: true,
            minor: true,
            cell: (image) => formatBytes(measuresOf(image).size),
          },
          CREATED,
        ]}
        actions={(image) => [
          isChangeable(user, image) && publicityAction(image),
          ...resourceActions(image, isChangeable(user, image), IMAGE_FILES),
        ]}
      />
    </Page>
  );
}

function ImageDialog({ image }: { image: Resource }): ReactNode {
  const url = useImageUrl(linkTo(image));
  return (
    <Dialog title={image.title} size="xl">
      <Stack>
        {url && <img className="whole-image" src={url} alt={image.title} />}
        <CodeBlock label="Link for dashboards" titled>
          {linkTo(image)}
        </CodeBlock>
        {image.publicLink && (
          <CodeBlock label="Public link, which needs no login" titled>
            {location.origin + image.publicLink}
          </CodeBlock>
        )}
      </Stack>
    </Dialog>
  );
}
