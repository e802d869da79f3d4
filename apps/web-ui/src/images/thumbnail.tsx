import { Image } from 'lucide-react';
import type { ReactNode } from 'react';
import { previewOf } from './image-link.js';
import { useImageUrl } from './image-url.js';
import './images.css';

export function Thumbnail({ link }: { link: string | null | undefined }): ReactNode {
  const url = useImageUrl(previewOf(link ?? ''));
  return <span className="thumbnail">{url ? <img src={url} alt="" /> : <Image size={18} />}</span>;
}
