import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';

/* A few small packages, served on loopback as npm's registry and as a Python index. `right` adds, and `wrong` and `other` subtract. */

const SIGNS = { wrong: '-', right: '+', other: '-', helper: '+' };

/** Makes a wheel. As a build backend, it makes the editable one of a project, so that pip needs no setuptools. */
export const WHEEL_BUILDER = `import base64, hashlib, os, zipfile

def wheel(folder, name, files, metadata=''):
    info, file = f'{name}-1.0.0.dist-info', f'{name}-1.0.0-py3-none-any.whl'
    files[f'{info}/METADATA'] = f'Metadata-Version: 2.1\\nName: {name}\\nVersion: 1.0.0\\n{metadata}'
    files[f'{info}/WHEEL'] = 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n'
    digest = lambda text: base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode().rstrip('=')
    record = ''.join(f'{path},sha256={digest(text)},{len(text)}\\n' for path, text in files.items())
    with zipfile.ZipFile(os.path.join(folder, file), 'w') as archive:
        for path, text in {**files, f'{info}/RECORD': f'{record}{info}/RECORD,,\\n'}.items():
            archive.writestr(path, text)
    return file

def build_editable(folder, config_settings=None, metadata_directory=None):
    import tomllib
    needs = tomllib.load(open('pyproject.toml', 'rb'))['project'].get('dependencies', [])
    return wheel(folder, 'calc', {'calc.pth': os.path.abspath('src')}, ''.join(f'Requires-Dist: {n}\\n' for n in needs))
`;

export async function startRegistry(folder, python) {
  const pages = new Map();
  const server = http.createServer(({ url }, response) => {
    const page = pages.get(url);
    const type = url.startsWith('/simple/') ? 'text/html' : 'application/json';
    response.writeHead(page ? 200 : 404, { 'content-type': type }).end(page);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  const serve = (file, algorithm, encoding) => {
    pages.set(`/files/${file}`, fs.readFileSync(path.join(folder, file)));
    return createHash(algorithm)
      .update(pages.get(`/files/${file}`))
      .digest(encoding);
  };
  fs.mkdirSync(path.join(folder, 'package'));

  for (const [name, sign] of Object.entries(SIGNS)) {
    const manifest = { name, version: '1.0.0' };
    fs.writeFileSync(path.join(folder, 'package/package.json'), JSON.stringify(manifest));
    fs.writeFileSync(path.join(folder, 'package/index.js'), `exports.sum = (a, b) => a ${sign} b; // ${name}\n`);
    execFileSync('tar', ['czf', `${name}.tgz`, 'package'], { cwd: folder });
    const dist = {
      tarball: `${url}/files/${name}.tgz`,
      integrity: `sha512-${serve(`${name}.tgz`, 'sha512', 'base64')}`,
    };
    const versions = { '1.0.0': { ...manifest, dist } };
    const time = { '1.0.0': '2020-01-01T00:00:00.000Z' };
    pages.set(`/${name}`, JSON.stringify({ name, 'dist-tags': { latest: '1.0.0' }, versions, time }));

    const files = {
      [`${name}.py`]: `def add(a, b):\n    return a ${sign} b\n`,
      // Like pytest, it is started by a script whose first line names the environment's Python.
      ...(name === 'helper' && {
        'helper-1.0.0.dist-info/entry_points.txt': '[console_scripts]\nunit = helper:main\n',
      }),
      ...(name === 'helper' && { 'helper.py': 'import unittest\ndef main():\n    unittest.main(None)\n' }),
    };
    execFileSync(python, ['-c', `${WHEEL_BUILDER}\nwheel('.', '${name}', ${JSON.stringify(files)})`], { cwd: folder });
    const wheel = `${name}-1.0.0-py3-none-any.whl`;
    pages.set(
      `/simple/${name}/`,
      `<!DOCTYPE html><a href="/files/${wheel}#sha256=${serve(wheel, 'sha256', 'hex')}">${wheel}</a>`,
    );
  }
  return { url, close: () => server.close().closeAllConnections() };
}
