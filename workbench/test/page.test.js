// Drives the page that WORKBENCH names. The marks in tests/homework/slips.json are those that `mark` is held to as well.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { env } from 'node:process';
import { after, test } from 'node:test';
import { URL, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const address = pathToFileURL(env.WORKBENCH).href;
const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const SCRIPT = read('examples/solutions/triangle.js');
const GLSL = read('examples/solutions/triangle.glsl');

const browser = await chromium.launch({
  executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
  args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--host-resolver-rules=MAP * ~NOTFOUND'],
});
after(() => browser.close());

const checked = (page) => page.locator('#status', { hasText: 'Checked' }).waitFor({ timeout: 120e3 });
const text = (page, selector) => page.locator(selector).first().textContent();

async function paste(page, source) {
  await page.locator('.cm-content').focus();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.insertText(source);
}

async function check(page, source) {
  await paste(page, source);
  await checked(page);
}

async function slide(page, id, value) {
  await page.locator(id).fill(value);
  await page.locator('#drawing[aria-busy="false"]').waitFor({ timeout: 120e3 });
}

/** Every test also checks that the page has no error of its own, and asks for nothing. */
function withPage(name, options, work) {
  test(name, async () => {
    const page = await browser.newPage(options);
    const troubles = [];
    page.on('request', (request) => /^(blob|data):/.test(request.url()) || request.url() === address || troubles.push(request.url()));
    page.on('pageerror', (error) => error.stack?.includes(address) && troubles.push(error.stack));
    await page.goto(address);
    await checked(page);
    await work(page);
    await page.close();
    assert.deepEqual(troubles, []);
  });
}

withPage('each slip gets the mark and the name that `mark` gives it', {}, async (page) => {
  assert.equal(await text(page, '.mark'), 'Mark: 0 of 100');
  const slips = JSON.parse(read('tests/homework/slips.json')).filter(({ base }) => /\.(js|glsl)$/.test(base));
  assert.ok(slips.length > 60);
  for (const { base, changes, bugs, mark } of slips) {
    let source = read(`examples/solutions/${base}`);
    for (let at = 0; at < changes.length; at += 2) source = source.replaceAll(changes[at], () => changes[at + 1]);
    await paste(page, source);
    // The mark does not wait for the picture.
    await page.locator('#results[aria-busy="false"]').waitFor({ timeout: 120e3 });
    const named = await page.locator('.finding strong').allTextContents();
    assert.deepEqual([await text(page, '.mark'), named.join(', ')], [`Mark: ${mark} of 100`, bugs], `${base} ${changes}`);
  }
});

withPage('a right function draws the true picture, until the scene is small', {}, async (page) => {
  for (const source of [SCRIPT, GLSL, read('examples/kernels/course.glsl')]) {
    await check(page, source);
    assert.equal(await text(page, '.mark'), 'Mark: 100 of 100');
    assert.match(await text(page, '#caption'), /^No pixel is wrong/);
    await slide(page, '#scale', '-3');
    const [, wrong, small] = /^Wrong: ([\d,]+) of .* At ([\d,]+) of those the determinant/.exec(await text(page, '#caption'));
    assert.equal(small, wrong);
    await slide(page, '#scale', '0');
  }
  await slide(page, '#offset', '7');
  assert.match(await text(page, '#caption'), /Both pictures lack \d+ triangles/);
  assert.equal(await page.locator('#offset').getAttribute('aria-valuetext'), '10,000,000');
  await slide(page, '#scale', '-4');
  await page.locator('#marks').click();
  assert.doesNotMatch(await page.locator('#pixel').innerHTML(), /NaN/);
});

withPage('a wrong pixel is marked, and shows its ray by mouse and by keyboard', {}, async (page) => {
  await check(page, SCRIPT.replace('Math.abs(det)', 'det'));
  const opacityAt = (x, y) => page.locator('#marks').evaluate((canvas, at) => canvas.getContext('2d').getImageData(...at, 1, 1).data[3], [x, y]);
  // The wall shows its back.
  assert.deepEqual([await opacityAt(170, 60), await opacityAt(70, 90)], [255, 0]);
  const { width } = await page.locator('#marks').boundingBox();
  await page.locator('#marks').click({ position: { x: (170.5 / 256) * width, y: (60.5 / 256) * width } });
  assert.match(await text(page, '#pixel p'), /The ray hits the back of triangle 62/);
  assert.deepEqual(await page.locator('#pixel tbody tr').first().locator('td').allTextContents(), ['miss ✗', 'hit']);
  assert.ok(await page.locator('#pixel svg polygon').isVisible());
  assert.ok(await page.locator('#checks .failed svg polygon').isVisible());

  await page.locator('.cm-content').focus();
  await page.keyboard.press('Tab');
  const before = await text(page, '#pixel-heading');
  await page.keyboard.press('Shift+ArrowLeft');
  assert.equal(await text(page, '#pixel-heading'), before.replace(/\d+/, (x) => x - 10));
});

withPage('an error names its line, and its text stays text', {}, async (page) => {
  for (const [source, line] of [
    [SCRIPT.replace('const det =', 'const det'), 8],
    [SCRIPT.replace('cross(s, e1)', 'cross(s)'), 15],
    [SCRIPT.replace('const det =', 'throw new Error("<img src=x>"); const det ='), 8],
    [GLSL.replace('dot(e1, p)', 'dot(e1, pp)'), 7],
  ]) {
    await check(page, source);
    assert.match(await text(page, '.finding'), new RegExp(`line ${line}:`, 'i'));
    assert.equal(await page.locator('.cm-lint-marker-error').count(), 1);
    assert.equal(await page.locator('#results img').count(), 0);
  }
});

withPage('an endless loop leaves the page alive, and the code survives a reload', {}, async (page) => {
  await paste(page, SCRIPT.replace('const det =', 'while (true); const det ='));
  await page.waitForFunction(() => localStorage.getItem('raygauge-running'));
  await page.locator('#start-glsl').focus();
  assert.equal(await text(page, '#status'), 'Running…');
  await checked(page);
  assert.match(await text(page, '.finding'), /^hangs/);
  await check(page, GLSL.replace('float det =', 'while (true) {}\nfloat det ='));
  assert.match(await text(page, '.finding'), /^hangs/);

  await check(page, GLSL);
  await page.reload();
  await checked(page);
  assert.equal(await text(page, '.mark'), 'Mark: 100 of 100');
  for (const [button, mark] of [['#start-script', 0], ['#start-glsl', 100]]) {
    await page.locator(button).click();
    await checked(page);
    assert.equal(await text(page, '.mark'), `Mark: ${mark} of 100`);
  }
});

withPage('GLSL that only WebGL may refuse gets no mark, and not 0', {}, async (page) => {
  await check(page, GLSL.replace('det > 0.0 ? outward : -outward', 'outward * side').replace('// 4.', 'int side = int(sign(det)); // 4.'));
  assert.equal(await text(page, '.mark'), 'Not marked');
  assert.match(await text(page, '.finding'), /Line 28:.*WebGL is stricter/s);
});

withPage("a student's code cannot reach the network", {}, async (page) => {
  const probe = "{ const request = new XMLHttpRequest(); request.open('GET', 'data:,x', false); request.send(); }\n";
  await check(page, probe + SCRIPT);
  assert.match(await text(page, '.finding'), /^crashes.*line 1:/);
});

withPage('it fits a phone, in the dark', { viewport: { width: 360, height: 740 }, colorScheme: 'dark' }, async (page) => {
  await check(page, SCRIPT.replace('u, v]', 'v, u]'));
  await page.locator('#marks').click();
  const look = await page.evaluate(() => [document.documentElement.scrollWidth, getComputedStyle(document.body).backgroundColor]);
  assert.deepEqual(look, [360, 'rgb(20, 23, 28)']);
});
