void main()
{
  color = texture(picture, uv) * weight;
}
