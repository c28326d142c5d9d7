FROM python:3.13-slim

ENV PIP_NO_CACHE_DIR=1 \
    PIP_DISABLE_PIP_VERSION_CHECK=1 \
    PIP_ROOT_USER_ACTION=ignore \
    PYTHONUNBUFFERED=1 \
    GROUNDWIRE_DATA_DIR=/var/lib/groundwire

# Hugging Face Spaces run every image as uid 1000.
RUN useradd --create-home --uid 1000 groundwire \
    && install -d -o groundwire -g groundwire -m 700 "$GROUNDWIRE_DATA_DIR"

# For scans and images, in English and Devanagari.
RUN apt-get update \
    && apt-get install -y --no-install-recommends tesseract-ocr tesseract-ocr-script-deva \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /app

# A layer of its own, so that a change of code does not install these again. typst is the pdf extra.
COPY requirements.txt ./
RUN pip install --requirement requirements.txt typst==0.15.2

COPY . .
RUN pip install --no-deps .

USER 1000
EXPOSE 7860
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:7860/api/health')"]
CMD ["groundwire", "serve", "--host", "0.0.0.0"]
