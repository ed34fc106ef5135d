"""The HTML report, in headless Chromium."""

import base64
import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import save, texture, texup, u8
from PIL import Image
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

pytestmark = pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs chromium-driver")
NAME = '<b>&"x".png'


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for flag in ("--headless=new", "--no-sandbox", "--window-size=1500,900", "--disable-background-networking"):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def select(browser, css):
    return browser.find_elements("css selector", css)


def open_page(browser):
    browser.get(Path("r.html").resolve().as_uri())
    WebDriverWait(browser, 30).until(lambda _: select(browser, "canvas"))
    assert browser.get_log("browser") == []


def canvases(browser):
    urls = browser.execute_script("return [...document.querySelectorAll('canvas')].map(c => c.toDataURL())")
    return [np.array(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1])))) for url in urls]


def test_table_zoom_pan_and_wipe(browser):
    for index, name in enumerate(["fine.png", NAME, "<!--<script>.png"]):
        pixels = texture(128, 128, seed=index, blur=0)
        save(f"ref/{name}", u8(pixels))
        save(f"test/{name}", u8(pixels + [0.01, 0.2, 0.05][index]))
    texup("compare", "ref", "test", "--html", "r.html")
    open_page(browser)
    assert [cell.text for cell in select(browser, "#files td:first-child")] == [NAME, "<!--<script>.png", "fine.png"]
    assert select(browser, "#name")[0].text == NAME and not select(browser, "b")

    before = canvases(browser)
    webdriver.ActionChains(browser).drag_and_drop_by_offset(select(browser, "canvas")[0], 9, 6).perform()
    for old, new in zip(before[:2], canvases(browser), strict=False):
        assert np.array_equal(new[56:156, 59:159], old[50:150, 50:150])

    browser.execute_script("zoom.value = 3; zoom.dispatchEvent(new Event('input'))")
    reference, test, wipe, _ = canvases(browser)
    for lines in (reference, reference.swapaxes(0, 1)):
        assert set(np.diff(np.flatnonzero((lines[1:] != lines[:-1]).any((1, 2))))) == {8}
    assert np.array_equal(wipe[:, :50], reference[:, :50]) and np.array_equal(wipe[:, -50:], test[:, -50:])

    select(browser, "#files th")[3].click()
    assert select(browser, "#files td")[0].text == "fine.png"


def test_500_textures(browser):
    for index in range(500):
        save(f"set/{index}.png", u8(texture(32, 32, seed=index)))
    texup("evaluate", "set", "--methods", "bicubic,sharp", "--html", "r.html")
    open_page(browser)
    assert len(select(browser, "#files tbody tr")) == 1000
    select(browser, "#filter")[0].send_keys("499 sharp")
    (row,) = select(browser, "#files tbody tr:not([hidden])")
    row.click()
    WebDriverWait(browser, 30).until(lambda _: select(browser, "#name")[0].text == "499.png")
    assert len(select(browser, "canvas")) == 5


def test_upscale_shows_before_and_after_with_the_doubtful_first_among_5000(browser):
    first = save("set/0.png", u8(texture(24, 24, blur=0.5)))
    for index in range(1, 4999):
        Path(f"set/{index}x.png").hardlink_to(first)
    sprite = np.kron(np.random.default_rng(0).integers(0, 2, (6, 6, 1)) * [200, 90, 30], np.ones((4, 4, 1)))
    save(f"set/z{NAME}", sprite.astype(np.uint8))
    assert texup("set", "--html", "r.html").stdout.endswith("the report is in r.html\n")
    open_page(browser)
    assert browser.execute_script("return document.querySelectorAll('#files tbody tr').length") == 5000
    assert select(browser, "#name")[0].text == f"set/z{NAME}" and not select(browser, "b")
    assert "--kind settles that" in select(browser, ".doubt")[0].text
    before, after, _ = canvases(browser)
    assert np.array_equal(before, after)

    select(browser, "#files tbody tr:nth-child(2)")[0].click()
    WebDriverWait(browser, 30).until(lambda _: "model sharp" in select(browser, "#messages")[0].text)
    before, after, _ = (canvas.astype(int) for canvas in canvases(browser))
    assert 0.5 < np.abs(before - after).mean() < 20
