import { render } from 'preact';
import { App } from './app.tsx';
import { stayConnected } from './live.ts';

stayConnected();
render(<App />, document.body);
