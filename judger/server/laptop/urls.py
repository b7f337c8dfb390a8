"""Lists the addresses that set a laptop up. The API has the rest."""

from django.urls import path

from judger.server.laptop import views

urlpatterns = [
    path("sign-in/<str:key>/", views.sign_in, name="laptop-sign-in"),
    path("<str:name>", views.wheel, name="wheel"),
]
