"""Lists the addresses of the Start page and the workshop."""

from django.urls import path

from judger.server.workshop import views

urlpatterns = [
    path("start/", views.start, name="start"),
    path("workshop/", views.start, name="workshop"),
]
