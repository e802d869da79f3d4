import '@mantine/core/styles.layer.css';
import '@mantine/notifications/styles.layer.css';
import { createRoot } from 'react-dom/client';
import { App } from './app.js';
import { actOncePerGesture } from './shell/single-clicks.js';
import './theme/base.css';
import './theme/frame.css';
import './theme/page.css';
import './theme/table.css';
import './theme/form.css';
import './without-eval.js';

actOncePerGesture();
const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
