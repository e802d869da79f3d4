import { Button, Group, Input, Pagination, Stack, TextInput, UnstyledButton } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { Images, Search, Upload, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useApi, useChange } from '../api/queries.js';
import type { Bound } from '../forms/index.js';
import {
  chooseFile,
  Dialog,
  Empty,
  IconButton,
  Loaded,
  openDialog,
  Problem,
  useCloseDialog,
} from '../ui/index.js';
import { IMAGE_FILES, linkTo, uploadImage } from './images.js';
import { Thumbnail } from './thumbnail.js';

const PAGE_SIZE = 20;

/** Its value is a `tb-image;` link, or empty. */
export function ImageField({ label, of }: { label: string; of: Bound<string> }): ReactNode {
  return (
    <div role="group" aria-label={label}>
      <Input.Label component="div">{label}</Input.Label>
      <Group gap="xs">
        <Thumbnail link={of.value} />
        <Button variant="default" onClick={() => openDialog(<ImagePicker onPick={of.set} />)}>
          {of.value ? 'Change image' : 'Choose an image'}
        </Button>
        {of.value && <IconButton icon={X} label="Remove image" onClick={() => of.set('')} />}
      </Group>
    </div>
  );
}

function ImagePicker({ onPick }: { onPick: (link: string) => void }): ReactNode {
  const close = useCloseDialog();
  const [{ text, page }, setView] = useState({ text: '', page: 1 });
  const [textSearch] = useDebouncedValue(text.trim(), 200);
  const images = useApi('/api/images', {
    page: page - 1,
    pageSize: PAGE_SIZE,
    textSearch,
    sortProperty: 'createdTime',
    sortOrder: 'DESC',
    includeSystemImages: 'true',
  });
  const pick = (link: string): void => {
    onPick(link);
    close();
  };
  const upload = useChange(async (file: File) => pick(linkTo(await uploadImage(file))));
  return (
    <Dialog title="Choose an image" size="xl">
      <Stack>
        <Group gap="xs">
          <TextInput
            type="search"
            flex={1}
            aria-label="Search images"
            placeholder="Search"
            leftSection={<Search size={15} />}
            value={text}
            onChange={({ target }) => setView({ text: target.value, page: 1 })}
          />
          <Button
            leftSection={<Upload size={15} />}
            loading={upload.isPending}
            onClick={() => void chooseFile(IMAGE_FILES).then(upload.mutate)}
          >
            Upload
          </Button>
        </Group>
        <Problem error={upload.error} />
        <Loaded from={images}>
          {({ data, totalPages }) => (
            <>
              {data.length === 0 && <Empty icon={Images} title="No images found" />}
              <div className="image-choices">
                {data.map((image) => (
                  <UnstyledButton key={image.id.id} onClick={() => pick(linkTo(image))}>
                    <Thumbnail link={image.link} />
                    <span className="clamp">{image.title}</span>
                  </UnstyledButton>
                ))}
              </div>
              <Pagination
                size="sm"
                total={totalPages}
                value={page}
                hideWithOnePage
                onChange={(to) => setView({ text, page: to })}
                getControlProps={(control) => ({ 'aria-label': `${control} page` })}
              />
            </>
          )}
        </Loaded>
      </Stack>
    </Dialog>
  );
}
