"""Scrapy on one site: `python scrapy_spider.py URL FOLDER CONCURRENCY [seen] [selectors] [autothrottle]`."""

import hashlib
import json
import sys
from pathlib import Path
from urllib.parse import urlsplit

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse

start, folder, concurrency = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
origin = "{0.scheme}://{0.netloc}/".format(urlsplit(start))
items = (folder / "items.jsonl").open("w") if "selectors" in sys.argv[4:] else None


def extract(response):
    def texts(selector):
        return response.css(selector).xpath("string()")

    item = {"heading": texts("h1").get(), "parts": texts("h2").getall(), "code": texts("pre").getall()}
    print(json.dumps({"url": response.url, **item}), file=items)


def save(response):
    (folder / hashlib.sha1(response.url.encode()).hexdigest()).write_bytes(response.body)


class Usual(scrapy.Spider):
    """As the tutorial has it: a request for each link, and Scrapy's filters drop repeats and other hosts."""

    name = "usual"
    allowed_domains = [urlsplit(start).hostname]

    async def start(self):
        yield scrapy.Request(start)

    def parse(self, response):
        save(response)
        if isinstance(response, HtmlResponse):
            for href in response.css("a::attr(href)").getall():
                try:
                    yield response.follow(href)
                except ValueError:
                    pass


class OwnSeenSet(Usual):
    """Makes a request only for a link that is new, which saves most of Scrapy's time."""

    seen = {start}

    def parse(self, response):
        save(response)
        if isinstance(response, HtmlResponse):
            if items:
                extract(response)
            for href in {href.partition("#")[0] for href in response.xpath("//a/@href").getall()}:
                url = response.urljoin(href.strip())
                if url.startswith(origin) and url not in self.seen:
                    self.seen.add(url)
                    yield scrapy.Request(url)


process = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS": concurrency,
        "CONCURRENT_REQUESTS_PER_DOMAIN": concurrency,
        "DOWNLOAD_DELAY": 0,
        "COOKIES_ENABLED": False,
        "ROBOTSTXT_OBEY": False,
        "TELNETCONSOLE_ENABLED": False,
        "AUTOTHROTTLE_ENABLED": "autothrottle" in sys.argv[4:],
        "LOG_LEVEL": "ERROR",
    }
)
process.crawl(OwnSeenSet if "seen" in sys.argv[4:] else Usual)
process.start()
if items:
    items.close()
