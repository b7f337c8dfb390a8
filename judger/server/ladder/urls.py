"""Lists the addresses of divisions and comparisons."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
